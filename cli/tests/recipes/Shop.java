package shop;

import static java.util.concurrent.CompletableFuture.runAsync;

import jakarta.persistence.*;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.*;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.ResponseStatusException;

enum Status { NEW, PAID, SHIPPED, CANCELLED }

@Entity
class Purchase {
    @Id @GeneratedValue(strategy = GenerationType.IDENTITY) Long id;
    @Enumerated(EnumType.STRING) private Status status = Status.NEW;
    @ElementCollection List<String> items = new ArrayList<>();
    int views;

    Status getStatus() { return status; }
    void setStatus(Status status) { this.status = status; }
}

@Entity
class Visit {
    @Id @GeneratedValue(strategy = GenerationType.IDENTITY) Long id;
}

interface PurchaseRepository extends JpaRepository<Purchase, Long> {
    @EntityGraph(attributePaths = "items")
    List<Purchase> findByStatus(Status status);
}

interface VisitRepository extends JpaRepository<Visit, Long> {}

@RestController
class PurchaseController {
    private final PurchaseService service;
    private final Fulfilment fulfilment;
    private final Rates rates;
    private final PurchaseRepository purchases;

    PurchaseController(PurchaseService service, Fulfilment fulfilment, Rates rates, PurchaseRepository purchases) {
        this.service = service;
        this.fulfilment = fulfilment;
        this.rates = rates;
        this.purchases = purchases;
    }

    @PostMapping("/purchases")
    long place(@RequestParam List<String> items) { return service.place(items); }

    @GetMapping("/purchases")
    List<Integer> list() { return service.sizes(); }

    @GetMapping("/purchases/{id}")
    Status show(@PathVariable long id) { return service.status(id); }

    @GetMapping("/count")
    long count() {
        return service.count();
    }

    @GetMapping("/gone")
    void gone() { throw new ResponseStatusException(HttpStatus.GONE); }

    @GetMapping("/welcome")
    CompletableFuture<String> welcome() { return service.welcome(); }

    @PostMapping("/visits")
    void visit() { service.visit(); }

    @PostMapping("/samples")
    long sample() { return service.sample(); }

    @PostMapping("/purchases/{id}/pay")
    boolean pay(@PathVariable long id) { return service.pay(id); }

    @PostMapping("/purchases/{id}/ship")
    void ship(@PathVariable long id) { service.ship(id); }

    @PostMapping("/purchases/{id}/cancel")
    void cancel(@PathVariable long id) { service.cancel(id); }

    @PostMapping("/purchases/{id}/fulfil")
    CompletableFuture<Void> fulfil(@PathVariable long id) { return fulfilment.fulfil(id); }

    @GetMapping("/quote")
    int quote() {
        return rates.cached();
    }
}

@Service
class PurchaseService {
    private final PurchaseRepository purchases;
    private final VisitRepository visits;
    private final Payments payments;

    PurchaseService(PurchaseRepository purchases, VisitRepository visits, Payments payments) {
        this.purchases = purchases;
        this.visits = visits;
        this.payments = payments;
    }

    @Transactional
    public long place(List<String> items) {
        Purchase purchase = new Purchase();
        purchase.items.addAll(items);
        return purchases.save(purchase).id;
    }

    @Transactional(readOnly = true)
    public List<Integer> sizes() {
        List<Integer> sizes = new ArrayList<>();
        for (Purchase purchase : purchases.findByStatus(Status.NEW)) sizes.add(purchase.items.size());
        return sizes;
    }

    @Transactional
    public Status status(long id) {
        Purchase purchase = purchases.findById(id).orElseThrow();
        return purchase.getStatus();
    }

    public long count() { return purchases.count(); }

    @Async @Transactional
    public CompletableFuture<String> welcome() {
        return CompletableFuture.completedFuture("Welcome");
    }

    @Transactional
    public void visit() {
        visits.save(new Visit());
    }

    @Transactional
    public long sample() {
        return place(List.of("sample"));
    }

    @Transactional
    public boolean pay(long id) {
        boolean paid = payments.collect(id);
        if (paid) purchases.getReferenceById(id).setStatus(Status.PAID);
        return paid;
    }

    @Transactional
    public void ship(long id) {
        Purchase purchase = purchases.findById(id).orElseThrow();
        if (purchase.getStatus() == Status.PAID) purchase.setStatus(Status.SHIPPED);
    }

    @Transactional
    public void cancel(long id) {
        Purchase purchase = purchases.findById(id).orElseThrow();
        if (purchase.getStatus() != Status.NEW) return;
        purchase.setStatus(Status.CANCELLED);
    }
}

@Service
class Payments {
    private final Gateway gateway;

    Payments(Gateway gateway) { this.gateway = gateway; }

    boolean collect(long id) {
        for (int retries = 0; retries <= 3; retries++) {
            try {
                gateway.charge(id);
                return true;
            } catch (IOException unreachable) {
                // Try again.
            }
        }
        return false;
    }
}

/** Answers at once for purchase 1, on the third try for purchase 2, and never for any other. */
@Component
class Gateway {
    private final AtomicInteger tries = new AtomicInteger();

    void charge(long id) throws IOException {
        if (id > 2 || id == 2 && tries.incrementAndGet() < 3) throw new IOException("unreachable");
    }
}

@Component
class Rates {
    int cached() { return 7; }

    int download() {
        try {
            Thread.sleep(7_000);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
        return 7;
    }
}

@Service
class Fulfilment {
    private final Executor pool = Executors.newFixedThreadPool(4);
    private final Stock stock = new Stock();
    private final Courier courier = new Courier();
    private final Mailer mailer = new Mailer();

    CompletableFuture<Void> fulfil(long id) {
        return runAsync(() -> stock.reserve(id), pool)
            .thenRunAsync(() -> courier.book(id), pool)
            .thenRunAsync(() -> mailer.confirm(id), pool);
    }
}

class Stock { void reserve(long id) {} }

class Courier { void book(long id) {} }

class Mailer { void confirm(long id) {} }
