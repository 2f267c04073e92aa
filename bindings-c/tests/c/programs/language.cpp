// The parts of C++ that a debugger can easily misread. language.ocl holds of it.

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Point {
  int x, y;
  bool operator==(const Point &other) const { return x == other.x && y == other.y; }
};

struct Size {
  int value;
};

bool operator==(Size one, Size other) { return one.value == other.value; }

struct Named {
  explicit Named(std::string name) : name(std::move(name)) {}
  virtual ~Named() = default;
  virtual int rank() const { return 1; }
  std::string name;
};

namespace {

struct Hidden {
  int get() const { return 1; }
};

}  // namespace

struct Counted {
  int bump() { return ++count; }
  int count = 0;
};

struct Both : Named, Counted {
  Both() : Both("both") {}
  explicit Both(const char *name) : Named(name), ready(true) {}
  int rank() const override { return Named::rank() + 1; }
  bool ready;
};

template <typename T>
class Box {
 public:
  void put(T item) { items.push_back(item); }

 private:
  std::vector<T> items;
};

struct Holder {
  void touch() { made++; }
  std::array<int, 2> pair{1, 2};
  int plain[3]{1, 2, 3};
  std::list<std::string> words{"a", "b"};
  std::set<int> numbers{3, 1};
  std::map<std::string, double> prices{{"ink", 1.5}};
  std::optional<int> some = 4, none;
  std::shared_ptr<Point> shared = std::make_shared<Point>(Point{1, 2});
  Point *missing = nullptr;
  Point same{1, 2};
  Size width{3}, height{3};
  std::uint8_t small = 200;
  char letter = 'x';
  static inline int made = 7;
};

struct Guard {
  Counted &counted;
  ~Guard() { counted.bump(); }
};

struct Maths {
  static long factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
  int half(int n) { return n / 2; }
  double half(double n) { return n / 2; }
  Point mirror(Point from) { return {from.y, from.x}; }
  std::string twice(std::string text) { return text + text; }
  int second(bool, int b) { return b; }

  void drain(int n) {
    do n--;
    while (n > 0);
  }

  void fail(int depth, Counted &counted) {
    Guard guard{counted};
    if (depth == 0) throw std::out_of_range("bottom");
    fail(depth - 1, counted);
  }
};

int main() {
  for (int i = 0; i < 2; i++) {
    std::unique_ptr<Named> named = std::make_unique<Both>();
    named->rank();
    static_cast<Both &>(*named).bump();
  }
  Box<int>().put(1);
  Box<std::string>().put("a");
  Holder().touch();
  Hidden().get();
  Maths maths;
  Maths::factorial(4);
  maths.half(5), maths.half(5.0), maths.mirror({1, 2}), maths.twice("ab"), maths.second(true, 2), maths.drain(3);
  Counted counted;
  try {
    maths.fail(2, counted);
  } catch (const std::exception &) {
  }
  std::vector<std::thread> threads;
  for (int i = 0; i < 3; i++) threads.emplace_back([] { Maths::factorial(5), Both().rank(); });
  for (auto &thread : threads) thread.join();
  return Point{1, 2} == Point{2, 1};
}
