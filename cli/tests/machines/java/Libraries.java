import com.google.gson.*;
import java.io.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import org.h2.tools.*;
import org.jsoup.Jsoup;
import org.jsoup.nodes.*;
import org.jsoup.parser.Parser;
import org.jsoup.safety.Safelist;

/** Uses H2, Gson and jsoup correctly, through files and from several threads, for as many rounds as it is told.
 * With a second argument it uses only H2. */
public class Libraries {
    static final String URL = "jdbc:h2:./data/shop";

    static class Order {
        int id;
        List<String> items = new ArrayList<>();
        Map<String, Set<Integer>> tags = new TreeMap<>();
    }

    static Void trade(int worker, int rounds) throws SQLException {
        try (Connection db = DriverManager.getConnection(URL);
                PreparedStatement insert = db.prepareStatement("insert into orders values (?, ?, ?, ?)");
                Statement sql = db.createStatement()) {
            db.setAutoCommit(false);
            for (int id = 0; id < 20 * rounds; id++) {
                insert.setInt(1, 2 * id + worker);
                insert.setString(2, "customer " + id % 7);
                insert.setInt(3, id % 100);
                insert.setCharacterStream(4, new StringReader("note ".repeat(id % 400)));
                insert.addBatch();
                if (id % 20 < 19) continue;
                insert.executeBatch();
                sql.executeUpdate("update orders set total = total + 1 where id = " + (2 * id + worker));
                if (id % 60 == 59) db.rollback();
                else db.commit();
                String report = "select customer, sum(total), rank() over (order by sum(total)) from orders"
                        + " where customer regexp 'r [0-5]' and id in (select id from orders where id > " + (2 * id - 80)
                        + ") group by customer";
                try (ResultSet rows = sql.executeQuery(report)) {
                    while (rows.next()) rows.getString(1);
                }
            }
        }
        return null;
    }

    static void h2(int rounds) throws Exception {
        try (Connection db = DriverManager.getConnection(URL); Statement sql = db.createStatement()) {
            sql.execute("create table orders (id int primary key, customer varchar, total int, note clob)");
            sql.execute("create index on orders (customer)");
            ExecutorService workers = Executors.newFixedThreadPool(2);
            List<Callable<Void>> trades = List.of(() -> trade(0, rounds), () -> trade(1, rounds));
            for (Future<Void> done : workers.invokeAll(trades)) done.get();
            workers.shutdown();
            sql.execute("call csvwrite('data/orders.csv', 'select id, customer from orders')");
            sql.execute("create table copied as select * from csvread('data/orders.csv')");
            sql.execute("alter table copied add column flag boolean");
            sql.execute("backup to 'data/backup.zip'");
            try (ResultSet tables = db.getMetaData().getTables(null, "PUBLIC", null, null)) {
                while (tables.next()) System.out.println(tables.getString("TABLE_NAME"));
            }
        }
        Script.process(URL, "", "", "data/dump.sql", "", "");
        RunScript.execute("jdbc:h2:./data/restored", "", "", "data/dump.sql", null, false);
        Restore.execute("data/backup.zip", "data/again", null);
    }

    static void gson(int rounds) throws IOException {
        Gson gson = new GsonBuilder().setPrettyPrinting().enableComplexMapKeySerialization().create();
        Path file = Path.of("data/orders.json");
        for (int round = 0; round < rounds; round++) {
            Order[] orders = new Order[20];
            for (int id = 0; id < orders.length; id++) {
                orders[id] = new Order();
                orders[id].id = id;
                orders[id].items.addAll(List.of("tea", "café \"" + round));
                orders[id].tags.put("sizes", new HashSet<>(List.of(id, round)));
            }
            try (Writer out = Files.newBufferedWriter(file)) {
                gson.toJson(orders, out);
            }
            try (Reader in = Files.newBufferedReader(file)) {
                JsonArray tree = JsonParser.parseReader(in).getAsJsonArray();
                for (JsonElement order : tree) order.getAsJsonObject().entrySet().removeIf(it -> it.getKey().equals("id"));
                if (gson.fromJson(tree.deepCopy(), Order[].class).length != orders.length) throw new AssertionError();
            }
        }
    }

    static void jsoup(int rounds) throws IOException {
        String row = "<tr><td><a href=/a?b onclick=x()>link &amp; <b>bold<i>both</b></i></a><td><form><input name=q value=1>";
        Path page = Files.writeString(Path.of("data/page.html"), "<title>T</title><table>" + row.repeat(20) + "</table><p>end");
        for (int round = 0; round < rounds; round++) {
            Document document = Jsoup.parse(page.toFile(), "UTF-8", "https://example.org/");
            for (Element link : document.select("td > a[href]:matches(li.k), b:has(i)")) link.addClass("seen").wrap("<span>");
            for (Element element : document.getAllElements()) element.attributes().asList().forEach(Attribute::html);
            document.select("i").unwrap();
            document.select("tr:nth-child(2n+1)").remove();
            document.forms().forEach(FormElement::formData);
            String clean = Jsoup.clean(document.clone().outerHtml(), Safelist.relaxed());
            Jsoup.parse(clean, "", Parser.xmlParser()).selectXpath("//td").text();
        }
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        h2(rounds);
        if (args.length > 1) return;
        gson(rounds);
        jsoup(rounds);
    }
}
