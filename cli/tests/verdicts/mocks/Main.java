import com.google.inject.Guice;
import com.google.inject.matcher.Matchers;
import java.util.List;
import org.easymock.EasyMock;
import org.mockito.Mockito;
import org.spockframework.mock.MockUtil;
import spock.lang.Specification;
import spock.mock.DetachedMockFactory;

public class Main {
    public interface Gauge { int level(); }

    public static class Clerk {
        public void book(Ledger ledger, boolean really) { if (really) ledger.post(); }
    }

    public static class Ledger { void post() {} }

    record Panel(Gauge gauge) {
        /** It reads the clock, so no dry run can answer for it. */
        int shown() { return System.nanoTime() == 0 ? 0 : gauge.level(); }
    }

    static class Shop {
        void sell(Clerk clerk, boolean really) { clerk.book(new Ledger(), really); }
        void restock(Clerk clerk, boolean really) { clerk.book(new Ledger(), really); }
        void audit(Gauge gauge, Panel panel) {}
        void count(Gauge gauge) { gauge.level(); }
    }

    public static class Repo {
        int stock = 5;

        public final int take(int amount) { return stock -= amount; }
        public void close() {}
    }

    static class Feature extends Specification {}

    static <T> T spockMock(Class<T> type) {
        T mock = new DetachedMockFactory().Mock(type);
        new MockUtil().attachMock(mock, new Feature());
        return mock;
    }

    public static void main(String[] args) {
        Shop shop = new Shop();
        Clerk easyClerk = EasyMock.niceMock(Clerk.class);
        Gauge easyGauge = EasyMock.mock(Gauge.class);
        EasyMock.expect(easyGauge.level()).andReturn(1).once();
        EasyMock.replay(easyClerk, easyGauge);
        for (Clerk clerk : List.of(new Clerk(), Mockito.mock(Clerk.class), easyClerk, spockMock(Clerk.class))) {
            shop.sell(clerk, true);
            shop.restock(clerk, true);
        }
        Clerk spy = Mockito.spy(new Clerk());
        shop.sell(spy, false); // Sell
        shop.restock(spy, false); // Restock

        Gauge gauge = Mockito.mock(Gauge.class);
        for (Gauge mock : List.of(gauge, easyGauge, spockMock(Gauge.class))) use(shop, mock);
        verify(gauge, easyGauge);

        Repo repo = Guice.createInjector(binder -> binder.bindInterceptor(
            Matchers.subclassesOf(Repo.class), Matchers.any(), call -> call.proceed())).getInstance(Repo.class);
        repo.take(99); // Repo::take
        System.out.println("done");
    }

    static void use(Shop shop, Gauge gauge) {
        shop.audit(gauge, new Panel(gauge));
        shop.count(gauge);
    }

    static void verify(Gauge gauge, Gauge easyGauge) {
        Mockito.verify(gauge).level();
        EasyMock.verify(easyGauge);
    }
}
