// A small shop that knows nothing of seqwatch. Its argument chooses a bug.

#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static std::string bug;

namespace shop {

enum class Tier { Plain, Gold };

struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Item {
  std::string name;
  int price;
};

class Cart {
 public:
  explicit Cart(Tier tier) : tier(tier) {}

  void add(const std::string &name, int price) {
    items.push_back({name, price});
    counts[name]++;
    if (bug != "total" || name != "pen") total += price;
  }

  int sum() const { return total; }

  bool holds(const std::string &name) const { return counts.count(name) > 0; }

 private:
  Tier tier;
  std::vector<Item> items;
  std::map<std::string, int> counts;
  int total = 0;
};

struct Payments {
  virtual ~Payments() = default;
  virtual long charge(int amount) = 0;
};

struct Bank : Payments {
  long charge(int amount) override {
    if (amount > 100) throw Declined("too much");
    return ++receipts;
  }

  long receipts = 0;
};

struct Courier {
  void ship(long receipt) { last = receipt; }

  long last = 0;
};

class Checkout {
 public:
  bool buy(Cart &cart) {
    int amount = cart.sum();
    if (bug == "order") courier.ship(0);
    courier.ship(payments->charge(bug == "amount" ? amount + 1 : amount));
    return true;
  }

 private:
  std::unique_ptr<Payments> payments = std::make_unique<Bank>();
  Courier courier;
};

}  // namespace shop

static void visit(int price) {
  shop::Checkout checkout;
  shop::Cart cart(shop::Tier::Gold);
  cart.add("ink", price);
  cart.add("pen", bug == "price" ? -2 : 2);
  try {
    if (cart.holds("ink") && checkout.buy(cart)) std::cout << "bought" << std::endl;
  } catch (const shop::Declined &) {
    std::cout << "declined" << std::endl;
  }
}

int main(int count, char **arguments) {
  if (count > 1) bug = arguments[1];
  visit(5);
  visit(500);
  std::thread(visit, 7).join();
}
