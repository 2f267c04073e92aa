package shop;

public class Ledger {
    int balance;

    void book(String note, int cents) {
        book(cents);
    }

    void book(int cents) {
        balance += cents;
    }

    void refund(int cents) {
        balance -= cents;
    }

    enum Standing { IN_CREDIT, OVERDRAWN }

    Standing standing() {
        return balance < 0 ? Standing.OVERDRAWN : Standing.IN_CREDIT;
    }
}
