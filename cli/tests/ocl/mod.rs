//! `seqwatch eval`, and what expressions make of a real JVM's objects.

mod values;

use seqwatch_testkit::jdks;

use crate::project::Project;

#[test]
fn eval_prints_a_literal_or_says_why_not() {
    let eval = |arguments: &[&str]| Project::new(&[]).seqwatch(&[&["eval"], arguments].concat());
    assert_eq!(eval(&["-1 + Set{2}->sum()"]).exits(0).stdout, "1\n");
    assert_eq!(eval(&["--", "1 / 0"]).exits(0).says("divides by zero").stdout, "invalid\n");
    assert_eq!(eval(&["1 != 2"]).exits(2).says("OCL writes `<>`").stdout, "");
    eval(&["--limit", "collection-size=5", "Set{1..6}"]).exits(3).says("the limit `collection-size` of 5");
}

const SHOP: &str = r#"
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.*;

class Line {
    final String name;
    int cents;
    Line(String name, int cents) { this.name = name; this.cents = cents; }
}

class Order {
    static final List<Line> SPARE = new ArrayList<>(List.of(new Line("spare", 0)));
    final List<Line> lines = new ArrayList<>();
    final Map<Long, String> notes = new HashMap<>(Map.of(7L, "seven"));
    final int[] slots = {1, 2};
    BigDecimal balance = new BigDecimal("0.30");
    DayOfWeek due = DayOfWeek.MONDAY;

    Line add(String name, long note) {
        lines.forEach(line -> line.cents++);
        balance = balance.subtract(new BigDecimal("0.1"));
        lines.add(name.equals("spare") ? SPARE.get(0) : new Line(name, 5));
        return lines.get(lines.size() - 1);
    }
}

public class Main {
    public static void main(String[] args) {
        Order order = new Order();
        for (String name : List.of("apple", "péar", "spare")) order.add(name, 7);
    }
}
"#;

const CONTRACT: &str = r"
context Order::add(name : String, note : Integer) : Line
  post appended: lines = lines@pre->append(result) and lines@pre.size() = lines->size() - 1
  post dearer: lines@pre->forAll(line | line.cents = line.cents@pre + 1)
  post paid: balance = balance@pre - 0.1
  post java: notes.get(note) = 'seven' and Math.max(1, slots.length) = 2 and name.matches('\p{L}+')
  post stillLong: Sequence{note + 1 - 1, -(-note), (note * 2).div(2), 7.max(note)}->forAll(key | notes.containsKey(key))
  post constants: due < java.time.DayOfWeek::FRIDAY and Integer.MAX_VALUE + 1 = 2147483648
  post counted: Line.allInstances()->exists(cents = 0)
  post fresh: result.oclIsNew()
";

#[test]
fn expressions_read_live_objects() {
    for jdk in jdks() {
        let project = Project::new(&[("Main.java", SHOP), ("order.ocl", CONTRACT)]);
        project.compile(jdk, &["-encoding", "UTF-8"]);
        let outcome = project.run(jdk, &["-s", "order.ocl"]);
        outcome.exits(1).says("fresh");
        assert_eq!(outcome.report["violations"].as_array().map(Vec::len), Some(1), "{outcome:?}");
        assert_eq!(outcome.report["violations"][0]["count"], 1, "{outcome:?}");
        assert_eq!(outcome.report["diagnostics"].as_array().map(Vec::len), Some(0), "{outcome:?}");
    }
}
