import com.zaxxer.hikari.HikariDataSource;
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.Stream;

/** Breaks each bundled rule. A comment names the rule on each line that must be reported, and no other line may be. */
public class Breaks {
    interface Misuse {
        void run() throws Exception;
    }

    static void swallow(Misuse misuse) {
        try {
            misuse.run();
        } catch (Exception refused) {
            System.out.println(refused.getClass().getSimpleName());
        }
    }

    static void iterators() {
        List<String> guests = new ArrayList<>(List.of("Ana", "Bo", "Cy"));
        for (String guest : guests) { // StaleIterator
            if (guest.equals("Bo")) guests.remove(guest);
        }
        Iterator<String> before = guests.iterator();
        Collections.addAll(guests, "Di");
        swallow(() -> before.next()); // StaleIterator

        Map<String, Integer> ages = new TreeMap<>(Map.of("Ana", 30, "Bo", 40));
        for (String name : ages.keySet()) { // StaleMapIterator
            if (name.equals("Bo")) ages.put("Cy", 50);
        }
        Iterator<Integer> values = ages.values().iterator();
        ages.remove("Ana");
        swallow(() -> values.next()); // StaleMapIterator

        Iterator<String> fresh = guests.iterator();
        swallow(() -> fresh.remove()); // IteratorRemove
        fresh.next();
        fresh.remove();
        swallow(() -> fresh.remove()); // IteratorRemove
    }

    static void files(Path file) throws IOException {
        new FileInputStream(file.toFile()).read(); // FileStream
        new BufferedWriter(new FileWriter(file.toString(), true)).flush(); // FileStream
        Files.newBufferedReader(file).readLine(); // FileStream
        InputStream inner = new FileInputStream(file.toString());
        new BufferedReader(new InputStreamReader(inner)).close();
        swallow(() -> inner.read()); // FileStream
        OutputStream out = Files.newOutputStream(file);
        out.close();
        swallow(() -> out.write(1)); // FileStream

        FileChannel.open(file).size(); // FileChannel
        FileChannel channel = FileChannel.open(file);
        channel.close();
        swallow(() -> channel.read(ByteBuffer.allocate(1))); // FileChannel

        Files.walk(file.getParent()).filter(Files::isRegularFile).findFirst(); // FileWalk
        Stream<Path> listed = Files.list(file.getParent());
        listed.close();
        swallow(() -> listed.count()); // FileWalk
    }

    static void jdbc() throws SQLException {
        DriverManager.getConnection("jdbc:h2:mem:leak").commit(); // JdbcConnection
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:pooled");
        pool.getConnection().createStatement(); // JdbcConnection
        Connection returned = pool.getConnection();
        PreparedStatement orphan = returned.prepareStatement("select 1");
        ResultSet rows;
        try (Statement statement = returned.createStatement()) {
            rows = statement.executeQuery("select 1");
        }
        swallow(() -> rows.next()); // JdbcResultSet
        returned.close();
        swallow(() -> returned.commit()); // JdbcConnection
        swallow(() -> orphan.execute()); // JdbcStatement
    }

    public static void main(String[] args) throws Exception {
        iterators();
        files(Files.writeString(Files.createDirectories(Path.of("data")).resolve("notes"), "one\ntwo\n"));
        jdbc();
        Executors.newSingleThreadExecutor().submit(() -> 1).get(); // ExecutorShutdown
        new ScheduledThreadPoolExecutor(1).submit(() -> 1).get(); // ExecutorShutdown
        Executors.newFixedThreadPool(1, Thread::new).submit(() -> 1).get(); // CustomExecutorShutdown

        Matcher digits = Pattern.compile("\\d+").matcher("a1");
        swallow(() -> digits.group()); // MatcherResult
        digits.matches();
        swallow(() -> digits.start()); // MatcherResult
        System.exit(0);
    }
}
