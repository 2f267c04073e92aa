package shop;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Controller;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

record Purchase(@Id Long id, String customer, int quantity) {}

interface PurchaseRepository extends CrudRepository<Purchase, Long> {
    List<Purchase> findByCustomer(String customer);
}

class SoldOut extends RuntimeException {
    private static final long serialVersionUID = 1;
}

@Service
class Stock {
    private int left = 10;

    @Transactional
    public void reserve(int quantity) {
        if (quantity > left) throw new SoldOut();
        left -= quantity;
    }
}

@Service
class Mailer {
    static final CountDownLatch SENT = new CountDownLatch(3);

    @Async
    public void confirm(long purchase) { SENT.countDown(); }
}

@Service
class Orders {
    private final PurchaseRepository purchases;
    private final Stock stock;
    private final Mailer mailer;

    Orders(PurchaseRepository purchases, Stock stock, Mailer mailer) {
        this.purchases = purchases;
        this.stock = stock;
        this.mailer = mailer;
    }

    @Transactional
    public long place(String customer, int quantity) {
        Purchase saved = purchases.save(new Purchase(null, customer, quantity));
        stock.reserve(quantity);
        mailer.confirm(saved.id());
        return saved.id();
    }

    @Transactional(readOnly = true)
    public int count(String customer) { return purchases.findByCustomer(customer).size(); }
}

@Controller
class Desk {
    private final Orders orders;

    Desk(Orders orders) { this.orders = orders; }

    String order(String customer, int quantity) {
        try {
            orders.place(customer, quantity);
            return "placed";
        } catch (SoldOut refused) {
            return "sold out, with " + orders.count(customer) + " kept";
        }
    }
}

@EnableAsync
@SpringBootApplication
public class Shop {
    public static void main(String[] args) throws InterruptedException {
        try (ConfigurableApplicationContext context = SpringApplication.run(Shop.class, args)) {
            for (Class<?> type : List.of(Orders.class, Stock.class, Mailer.class)) {
                if (!context.getBean(type).getClass().getName().contains("CGLIB")) throw new AssertionError(type);
            }
            Desk desk = context.getBean(Desk.class);
            for (int quantity : new int[] {2, 3, 50, 1}) System.out.println(desk.order("ada", quantity));
            Mailer.SENT.await();
        }
    }
}
