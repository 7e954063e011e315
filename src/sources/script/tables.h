#pragma once

#include <string>
#include <vector>

#include "catalog/objects.h"
#include "sources/script/step.h"

/// What table DDL states about one table, apart from the rest of the warehouse.
namespace viewshed::sources::script {

/// Its location is as written: it has no place if none was, and may be relative.
catalog::Table table_from(const ast::CreateTable& statement, const ObjectName& name, const Step& step);

/// Gives a table the columns of its query or its model, with those of `partitioned_by` last.
void set_columns(catalog::Table& table, std::vector<catalog::Field> columns,
                 const std::vector<catalog::Field>& partitioned_by);

/// Applies what `written` holds, except its location.
void change_storage(catalog::Storage& storage, const ast::Storage& written, const Step& step);

/// The variable whose value, given from outside the script, is part of `path`. Empty if there is none.
std::string outside_variable_in(std::string_view path, const Step& step);

/// The last property of that key, compared without case, or null.
const ast::Property* find_written(ast::Properties properties, std::string_view key);

}  // namespace viewshed::sources::script
