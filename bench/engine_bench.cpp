// Times `Engine::analyze`, through the shared library and the system's allocator, on queries over a stack of five
// views. No two queries have the same text. Each time includes freeing the answer.

#include <viewshed/engine.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

namespace viewshed {
namespace {

constexpr const char* kWarehouse = R"(
CREATE TABLE sales.orders (id BIGINT, customer_id BIGINT, product_id INT, quantity INT, price DECIMAL(10,2),
  status STRING, ordered TIMESTAMP) PARTITIONED BY (day DATE) STORED AS PARQUET LOCATION 's3a://lake/sales/orders';
CREATE TABLE sales.customers (id BIGINT, name STRING, email STRING, country STRING, segment STRING)
  STORED AS PARQUET LOCATION 's3a://lake/sales/customers';
CREATE TABLE sales.products (id INT, title STRING, category STRING) STORED AS ORC LOCATION 's3a://lake/sales/products';
CREATE TABLE ref.countries (code STRING, name STRING, region STRING) STORED AS ORC LOCATION 's3a://lake/ref/countries';
CREATE TABLE ref.targets (region STRING, target DECIMAL(14,2)) STORED AS ORC LOCATION 's3a://lake/ref/targets';
CREATE VIEW mart.valid_orders AS
  SELECT id, customer_id, product_id, quantity, price, day FROM sales.orders WHERE status NOT IN ('void', 'test');
CREATE VIEW mart.order_lines AS
  SELECT o.id, o.customer_id, o.day, p.category, o.quantity * o.price AS amount
  FROM mart.valid_orders o JOIN sales.products p ON p.id = o.product_id;
CREATE VIEW mart.customer_orders AS
  SELECT l.*, c.country, coalesce(c.segment, 'none') AS segment
  FROM mart.order_lines l LEFT JOIN sales.customers c ON c.id = l.customer_id;
CREATE VIEW mart.daily_sales AS
  WITH known AS (SELECT code, region FROM ref.countries WHERE region IS NOT NULL)
  SELECT o.day, k.region, o.category, o.segment, sum(o.amount) AS revenue, count(DISTINCT o.customer_id) AS buyers
  FROM mart.customer_orders o JOIN known k ON k.code = o.country GROUP BY o.day, k.region, o.category, o.segment;
CREATE VIEW mart.report AS
  SELECT day, region, category, segment, revenue, buyers,
         rank() OVER (PARTITION BY day, region ORDER BY revenue DESC) AS place
  FROM mart.daily_sales;
GRANT SELECT ON TABLE mart.report TO USER ann;
GRANT SELECT ON TABLE ref.targets TO USER ann;
)";

struct Shape {
  const char* name;
  /// A number goes between the two.
  const char* before;
  const char* after;
};

constexpr Shape kShapes[] = {
    {"filter", "SELECT day, region, revenue FROM mart.report WHERE category = 'toys' AND buyers > ", " LIMIT 100"},
    {"aggregate",
     "SELECT region, sum(revenue) AS total, max(buyers) AS peak FROM report WHERE day >= '2025-01-01' AND buyers > ",
     " GROUP BY region ORDER BY total DESC LIMIT 10"},
    {"join",
     "SELECT r.region, r.category, sum(r.revenue) / max(t.target) AS attained FROM mart.report r "
     "JOIN ref.targets t ON t.region = r.region WHERE r.place <= 3 AND r.buyers > ",
     " GROUP BY r.region, r.category ORDER BY attained DESC"},
};

double cpu_microseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (static_cast<double>(time.tv_sec) * 1e6) + (static_cast<double>(time.tv_nsec) / 1e3);
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "wrong answer: %s\n", what);
  std::exit(EXIT_FAILURE);
}

void measure(Engine& engine, const Warehouse& warehouse, const Shape& shape, const char* user, bool cached) {
  const int calls = cached ? 50'000 : 1'000;
  std::vector<double> times;
  times.reserve(calls);
  Question question{.user = user, .database = "mart"};
  const double cpu_start = cpu_microseconds();
  for (int i = 0; i < calls; ++i) {
    question.query.sql = shape.before + std::to_string(i) + shape.after;
    if (!cached) engine.invalidate_all();
    const auto start = std::chrono::steady_clock::now();
    {
      const Analysis analysis = engine.analyze(question);
      require(analysis.verdict == Verdict::kAllow && analysis.views.size() == 5 && !analysis.sql.empty(), shape.name);
    }
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  const double cpu = (cpu_microseconds() - cpu_start) / calls;
  require(engine.analyze(question).sql == warehouse.expand(std::vector<Subject>{question.query})[0].sql, "expansion");
  std::ranges::sort(times);
  std::printf("%-10s %-7s %-8s %9.1f %9.1f %9.1f\n", shape.name, *user != '\0' ? user : "-", cached ? "cached" : "cold",
              times[times.size() / 2], times[times.size() * 99 / 100], cpu);
}

}  // namespace
}  // namespace viewshed

int main() {
  using namespace viewshed;
  const auto warehouse = std::make_shared<const Warehouse>(
      Warehouse::load({{.path = "warehouse.sql", .text = kWarehouse}}, {.database = "mart"}).value.value());
  Engine engine(warehouse, {.check = CheckOptions{.model = Model::kSqlStandard}});
  std::printf("Engine::analyze over five views, in microseconds\n");
  std::printf("%-10s %-7s %-8s %9s %9s %9s\n", "query", "user", "views", "median", "p99", "mean CPU");
  for (const char* user : {"", "ann"}) {
    for (const Shape& shape : kShapes) measure(engine, *warehouse, shape, user, true);
  }
  measure(engine, *warehouse, kShapes[1], "", false);
}
