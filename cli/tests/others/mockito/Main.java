import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

/** Uses mocks as tests do. With an argument, the till forgets to close the cart, and wipes the ledger. */
public final class Main {
    private Main() {}

    interface Ledger {
        void post(int amount);

        void wipe();
    }

    static class Cart {
        private boolean open = true;

        boolean isOpen() { return open; }

        int total() { return 5; }

        void close() { open = false; }
    }

    static class Payments {
        private final Ledger ledger;

        Payments(Ledger ledger) { this.ledger = ledger; }

        boolean charge(int amount) {
            ledger.post(amount);
            return true;
        }
    }

    static class Till {
        private final Payments payments;
        private final Ledger ledger;

        Till(Payments payments, Ledger ledger) {
            this.payments = payments;
            this.ledger = ledger;
        }

        void checkout(Cart cart) {
            payments.charge(cart.total());
            if (ledger == null) cart.close();
            else ledger.wipe();
        }
    }

    public static void main(String[] args) {
        Ledger ledger = mock(Ledger.class);
        Payments payments = mock(Payments.class);
        when(payments.charge(5)).thenReturn(true);
        new Till(payments, args.length > 0 ? ledger : null).checkout(new Cart());
        verify(payments).charge(5);

        Cart cart = mock(Cart.class);
        when(cart.total()).thenReturn(7);
        new Till(spy(new Payments(ledger)), null).checkout(cart);
        verify(cart).total();
        verify(cart).close();
        verifyNoMoreInteractions(cart);

        Till till = mock(Till.class);
        callFromTheProgram(till);
        verify(till, never()).checkout(cart);
        Ledger unused = mock(Ledger.class);
        verify(unused, never()).wipe();
        System.out.println("verified");
    }

    private static void callFromTheProgram(Till till) { till.checkout(new Cart()); }
}
