//! Contracts on proxies that have no target, and on mocks, which are only counted.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use super::run_and_replay;
use crate::project::Project;

const PROGRAM: &str = r#"
import java.lang.reflect.Proxy;
import static org.mockito.Mockito.*;

public class Main {
    static class Book { Long id; }

    interface Books {
        Book save(Book book);
        int count();
    }

    static class Printer { void print(Book book) {} }

    static Books generated(long id) {
        return (Books) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Books.class}, (self, method, values) -> {
            if (values == null) return 1;
            ((Book) values[0]).id = id;
            return values[0];
        });
    }

    public static void main(String[] arguments) {
        Library.add(generated(Long.parseLong(arguments[0])), new Printer());
        Books books = mock(Books.class);
        when(books.count()).thenReturn(-1);
        Printer printer = mock(Printer.class);
        Library.add(books, printer);
        verify(printer).print(any());
    }

    static class Library {
        static void add(Books books, Printer printer) {
            printer.print(books.save(new Book()));
            books.count();
        }
    }
}
"#;

const CONTRACTS: &str = "context Books::save(book)
  pre isNew: book.id = null
  post numbered: result.id > 0
context Books::count()
  post: result = self.count()
context Printer::print(book)
  pre: book <> null
";

#[test]
fn a_proxy_with_no_target_is_checked_as_its_call_begins_and_mocks_are_counted() {
    let project = Project::new(&[("Main.java", PROGRAM), ("books.ocl", CONTRACTS)]);
    let path = class_path(
        maven_class_path(&["org.mockito:mockito-core:5.20.0"]).into_iter().chain([project.path().join("classes")]),
    );
    for jdk in jdks() {
        project.compile(jdk, &["-cp", &path]);
        let run = |id| run_and_replay(&project, jdk, &["-s", "books.ocl"], &["-cp", &path, "Main", id]);
        let held = run("5");
        assert_eq!(held.exits(0).says("2 checks, 1 call on mocks skipped").verdicts(), ["held", "unexercised", "held"]);
        assert_eq!(
            Vec::from_iter((0..3).map(|spec| &held.report["specs"][spec]["mocked"])),
            [1, 2, 1],
            "{}",
            held.stderr
        );
        assert_eq!(run("0").exits(1).says("numbered").violations("code"), ["postcondition"]);
    }
}

const LAZY: &str = r#"
import java.lang.reflect.Proxy;

public class Main {
    public interface Books { void shelve(); }

    static class Index { void add() {} }

    public static class Stacks implements Books {
        public void shelve() {}
    }

    static class Desk {
        final Object[] target = new Object[1];
        final Books books = (Books) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Books.class}, (self, method, values) -> {
            if (target[0] == null) target[0] = Class.forName("Main$Stacks").getConstructor().newInstance();
            return method.invoke(target[0], values);
        });

        void take() { books.shelve(); }
    }

    public static void main(String[] arguments) {
        Desk desk = new Desk();
        for (int n = 0; n < 3; n++) desk.take();
    }
}
"#;

#[test]
fn a_proxy_that_makes_its_target_late_hides_nothing_beneath_it() {
    let diagram = "@startuml Take\n[-> Desk : take()\nDesk -> Books : shelve()\nBooks -> Index : add()\n@enduml\n";
    let project = Project::new(&[("Main.java", LAZY), ("take.puml", diagram)]);
    project.compile(&jdks()[0], &[]);
    let outcome = run_and_replay(&project, &jdks()[0], &["-s", "take.puml"], &["-cp", "classes", "Main"]);
    assert_eq!(outcome.exits(1).violations("code"), ["missing-call"]);
    assert_eq!([&outcome.report["violations"][0]["count"], &outcome.report["specs"][0]["inconclusive"]], [2, 1]);
}
