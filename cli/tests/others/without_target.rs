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
