#pragma once

#include "core/database.hpp"
#include "farm/command_list.hpp"

// Both are called within a transaction.
namespace gridcube::farm {

void migrate_journal(Database& database);

// Format 1 spelled a template's commands otherwise. Only the template tells which rows are its own,
// so they get today's text when it is next run.
void respell_commands(Database& database, const CommandList& list);

}  // namespace gridcube::farm
