# shellcheck shell=bash
# Bash completion. Commands and options come from the program's own help.
_gridcube() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() choices=
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  [[ ${command[0]:-} == reserve ]] && ((COMP_CWORD > 2)) && command+=("${COMP_WORDS[2]}")
  if [[ $word == -* ]]; then
    choices=$("$1" "${command[@]}" --help 2>/dev/null | grep -oE -- '^ +(-h, *)?--[a-z-]+' |
      grep -oE -- '--.*')
  elif ((COMP_CWORD == ${#command[@]} + 1)); then
    choices=$("$1" "${command[@]}" --help 2>/dev/null |
      sed -n '/^Subcommands:/I,$s/^  \([a-z]\+\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _gridcube gridcube
