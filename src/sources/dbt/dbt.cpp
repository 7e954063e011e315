#include "sources/dbt/dbt.h"

namespace viewshed::sources {

std::vector<DbtProject> take_dbt_projects(std::vector<std::string>& /*files*/, OpenFile /*open*/) { return {}; }

void read_dbt_project(const DbtProject& /*project*/, OpenFile /*open*/, Reading& /*reading*/) {}

bool is_dbt_file(const InputFile& /*file*/) { return false; }

void read_dbt_file(const InputFile& /*file*/, Reading& /*reading*/) {}

}  // namespace viewshed::sources
