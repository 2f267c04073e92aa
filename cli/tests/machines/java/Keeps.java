import com.zaxxer.hikari.HikariDataSource;
import java.io.*;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcConnectionPool;

/** Keeps each bundled rule, in the ways that look most like breaking it. */
public class Keeps {
    /** Has a way to move that is not {@code next}. */
    static final class Cells implements Iterator<Integer> {
        @Override public boolean hasNext() {
            return true;
        }

        @Override public Integer next() {
            return nextInt();
        }

        int nextInt() {
            return 1;
        }

        @Override public void remove() {}
    }

    static void iterators() {
        List<Integer> numbers = new ArrayList<>(List.of(1, 2, 3, 4));
        for (Iterator<Integer> each = numbers.iterator(); each.hasNext(); ) {
            if (each.next() == 2) each.remove();
        }
        for (Integer number : numbers) {
            numbers.remove((Object) 9);
            numbers.set(0, 1);
            if (number == 3) {
                numbers.remove(number);
                break;
            }
        }
        Set<Integer> seen = new HashSet<>(numbers);
        for (Integer number : seen) seen.add(number);
        List<Integer> listeners = new CopyOnWriteArrayList<>(numbers);
        for (Integer listener : listeners) listeners.remove(listener);
        ListIterator<Integer> backwards = numbers.listIterator(numbers.size());
        backwards.previous();
        backwards.remove();
        Cells cells = new Cells();
        cells.nextInt();
        cells.remove();

        Map<String, Integer> counts = new HashMap<>();
        counts.put("a", null);
        counts.put("b", 2);
        for (String key : counts.keySet()) counts.put(key, 1);
        for (Iterator<String> keys = counts.keySet().iterator(); keys.hasNext(); ) {
            if (keys.next().equals("a")) keys.remove();
            counts.merge("b", 1, Integer::sum);
        }
        Map<String, Integer> shared = new ConcurrentHashMap<>(counts);
        for (String key : shared.keySet()) shared.remove(key);
    }

    static void files(Path file) throws IOException {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(new FileInputStream(file.toFile())))) {
            reader.readLine();
        }
        try (PrintWriter writer = new PrintWriter(new FileWriter(file.toString(), true))) {
            writer.println("three");
        }
        try (Scanner scanner = new Scanner(Files.newInputStream(file))) {
            scanner.next();
        }
        try (OutputStream twice = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
            new DataOutputStream(twice).close();
        }
        new RandomAccessFile(file.toFile(), "r").getChannel().close();
        List.of(new FileReader(file.toFile())).forEach(reader -> new Scanner(reader).close());
        new FileOutputStream(FileDescriptor.out).write('\n');

        try (FileChannel channel = FileChannel.open(file)) {
            channel.read(ByteBuffer.allocate(1));
        }
        Channels.newInputStream(Files.newByteChannel(file)).close();

        try (Stream<String> names = Files.walk(file.getParent()).filter(Files::isRegularFile).map(Path::toString)) {
            names.count();
        }
        Stream.of(file).flatMap(Keeps::lines).forEach(System.out::println);
        Stream.concat(Files.list(file.getParent()), Files.list(file.getParent())).close();
    }

    static Stream<String> lines(Path file) {
        try {
            return Files.lines(file);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    /** Lends its one connection behind a proxy, and never closes it. */
    static final class HomeMadePool {
        private final Connection physical;

        HomeMadePool() throws SQLException {
            physical = DriverManager.getConnection("jdbc:h2:mem:home");
        }

        Connection borrow() {
            return (Connection) Proxy.newProxyInstance(Keeps.class.getClassLoader(), new Class<?>[] {Connection.class},
                    (proxy, method, args) -> method.getName().equals("close") ? null : method.invoke(physical, args));
        }
    }

    static void query(Connection borrowed) throws SQLException {
        try (borrowed; PreparedStatement statement = borrowed.prepareStatement("select 1")) {
            for (int round = 0; round < 2; round++) {
                ResultSet rows = statement.executeQuery();
                while (rows.next()) System.out.println(rows.getInt(1));
            }
        }
    }

    static void jdbc() throws SQLException {
        query(DriverManager.getConnection("jdbc:h2:mem:plain"));
        HikariDataSource hikari = new HikariDataSource();
        hikari.setJdbcUrl("jdbc:h2:mem:pooled");
        hikari.setMaximumPoolSize(2);
        JdbcConnectionPool h2 = JdbcConnectionPool.create("jdbc:h2:mem:own", "", "");
        HomeMadePool home = new HomeMadePool();
        for (int round = 0; round < 3; round++) {
            query(hikari.getConnection());
            query(h2.getConnection());
            query(home.borrow());
        }
    }

    static void executors() throws Exception {
        ExecutorService single = Executors.newSingleThreadExecutor();
        single.submit(() -> 1).get();
        Executors.unconfigurableExecutorService(single).shutdown();
        Optional.of(Executors.newFixedThreadPool(2, Thread::new)).ifPresent(ExecutorService::shutdownNow);
        ExecutorService closing = Executors.newCachedThreadPool();
        if (closing instanceof AutoCloseable closeable) closeable.close();
        else closing.shutdown();
    }

    public static void main(String[] args) throws Exception {
        iterators();
        files(Files.writeString(Files.createDirectories(Path.of("data")).resolve("notes"), "one\ntwo\n"));
        jdbc();
        executors();

        Matcher digits = Pattern.compile("\\d+").matcher("a1 b22");
        while (digits.find()) System.out.println(digits.group() + digits.start());
        System.out.println(digits.replaceAll(match -> "<" + match.group() + ">"));
        if (digits.reset("7").matches()) System.out.println(digits.end());
    }
}
