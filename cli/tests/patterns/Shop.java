package shop;

import java.lang.annotation.*;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@SpringBootApplication
public class Shop {
    public static void main(String[] args) {
        try (var context = SpringApplication.run(Shop.class)) {
            context.getBean(Orders.class).place();
            context.getBean(Returns.class).takeBack();
            context.getBean(Reports.class).count(args.length > 0);
        }
    }
}

record Purchase(@Id Long id, int quantity) {}

interface Purchases extends CrudRepository<Purchase, Long> {}

@Retention(RetentionPolicy.RUNTIME) @Service @Transactional @interface UseCase {}

@Retention(RetentionPolicy.RUNTIME) @interface Query {}

@Service
class Ledger {
    public void write() {}
}

@UseCase
class Orders {
    private final Purchases purchases;
    private final Ledger ledger;

    Orders(Purchases purchases, Ledger ledger) { this.purchases = purchases; this.ledger = ledger; }

    public void place() { purchases.save(new Purchase(null, 1)); ledger.write(); }
}

@Transactional
interface Returns { void takeBack(); }

@Service
class Desk implements Returns {
    private final Ledger ledger;

    Desk(Ledger ledger) { this.ledger = ledger; }

    public void takeBack() { ledger.write(); }
}

@Service
class Reports {
    private final Purchases purchases;
    private final Ledger ledger;

    Reports(Purchases purchases, Ledger ledger) { this.purchases = purchases; this.ledger = ledger; }

    @Query
    public void count(boolean clears) {
        purchases.count();
        if (clears) { purchases.deleteAll(); ledger.write(); }
    }
}
