#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "gridcube/core/registry.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::cli {
namespace {

void add_parameter(CLI::App& app, const Command& command, const Parameter& parameter,
                   Settings& settings) {
  const std::string name(parameter.name);
  const std::string help(parameter.help);
  if (parameter.form == Parameter::Form::flag) {
    app.add_flag_callback(
        "--" + name, [&] { settings.set(parameter, "true"); }, help);
    return;
  }
  if (parameter.form == Parameter::Form::paths) {
    const auto store = [&](Texts files) {
      // What the parser gives for the option alone.
      std::erase(files, "");
      settings.set_paths(parameter, std::move(files));
    };
    app.add_option_function<Texts>("--" + name, store, help)->type_name("FILE")->expected(0, -1);
    return;
  }
  const bool positional =
      std::ranges::find(command.positionals, &parameter) != command.positionals.end();
  const auto store = [&settings, &parameter, origin = positional ? name : ""](
                         const std::string& text) { settings.set(parameter, text, origin); };
  app.add_option_function<std::string>(positional ? name : "--" + name, store, help)
      ->type_name("")
      ->default_str(std::string(parameter.fallback))
      ->required(positional && parameter.fallback.empty() &&
                 parameter.form != Parameter::Form::path);
}

// Names the nearest command or option.
void refuse_extras(const CLI::App& app, std::span<const Command> commands, const Command* command) {
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty()) return;
  std::vector<std::string_view> names;
  if (command == nullptr) {
    for (const Command& known : commands) names.push_back(known.name);
    throw bad_input("{} is not a command.\n{}", quote(extras[0]), suggest(extras[0], names));
  }
  for (const Parameter* parameter : command->parameters) names.push_back(parameter->name);
  const auto option =
      std::ranges::find_if(extras, [](const std::string& word) { return word.starts_with("--"); });
  const auto meant = option == extras.end()
                         ? std::nullopt
                         : nearest(option->substr(2, option->find('=') - 2), names);
  throw bad_input("`{}` does not take {}.\n{}", command->name,
                  quote(option == extras.end() ? extras[0] : *option),
                  meant ? fmt::format("Did you mean `--{}`?", *meant)
                        : fmt::format("See `gridcube {} --help`.", command->name));
}

}  // namespace

void load_plugins(std::span<char*> arguments) {
  constexpr std::string_view joined = "--plugin=";
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    if (word == "--") return;
    if (word == "--plugin" && i + 1 < arguments.size()) load_plugin(arguments[++i]);
    if (word.starts_with(joined)) load_plugin(word.substr(joined.size()));
  }
}

const Command* parse_arguments(std::span<const Command> commands, std::span<char*> arguments,
                               Invocation& invocation) {
  CLI::App app("Gridcube: a distributed MPI emulator, on real ranks or on a virtual clock.",
               "gridcube");
  app.set_version_flag("--version", "gridcube " GRIDCUBE_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  const Command* chosen = nullptr;
  std::vector<std::string> plugins;
  for (const Command& command : commands) {
    const std::vector<std::string_view> words = split(command.name, ' ');
    CLI::App& parent = words.size() > 1 ? *app.get_subcommand(std::string(words.front())) : app;
    CLI::App& sub = *parent.add_subcommand(std::string(words.back()), std::string(command.help));
    if (!command.run) {
      sub.require_subcommand(0, 1)->callback([&sub] {
        if (sub.get_subcommands().empty()) throw bad_input("name a verb.\n\n{}", trim(sub.help()));
      });
      continue;
    }
    sub.callback([&] { chosen = &command; });
    for (const Parameter* parameter : command.parameters)
      add_parameter(sub, command, *parameter, invocation.settings);
    if (!command.operands.empty())
      sub.add_option("inputs", invocation.operands, std::string(command.operands));

    sub.add_option("--plugin", plugins, "A shared library of policies, topologies or programs")
        ->allow_extra_args(false)
        ->type_name("");
  }

  // What follows -- is kept from the parser, which would read a word such as [a,b] as a list.
  const auto separator = std::ranges::find(arguments, std::string_view("--"));
  try {
    app.parse(static_cast<int>(separator - arguments.begin()), arguments.data());
  } catch (const CLI::Success& request) {
    if (invocation.world.is_root()) app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}.\nAdd --help to see the usage.", error.what());
  }
  refuse_extras(app, commands, chosen);
  if (chosen == nullptr) throw bad_input("name a command.\n\n{}", trim(app.help()));

  if (separator != arguments.end())
    invocation.operands.insert(invocation.operands.end(), separator + 1, arguments.end());
  if (invocation.operands.empty() != chosen->operands.empty())
    throw bad_input("`{0}` {1}.\nSee `gridcube {0} --help`.", chosen->name,
                    chosen->operands.empty() ? "takes nothing after --" : "needs inputs");

  invocation.command = chosen->name;
  invocation.command_line = "gridcube";
  for (const char* argument : arguments.subspan(1))
    invocation.command_line += " " + shell_quote(argument);
  return chosen;
}

}  // namespace gridcube::cli
