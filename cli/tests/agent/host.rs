//! What specs can ask of live objects.

use super::{checks, trap};

fn contract(clauses: &[&str]) -> String {
    let clauses: String = clauses.iter().map(|clause| format!("  pre: {clause}\n")).collect();
    format!("context Shelf::look(key : Integer, letter : String)\n{clauses}")
}

#[test]
fn fields_queries_and_contents_are_read() {
    let clauses = [
        "LIMIT = 1099511627776 and colour = Colour::GREEN",
        "byAnything.get(key) = 'long' and byAnything.get(2) = 'int' and byAnything.get(letter) = 'char'",
        "self.label(7, 1, 'x') = '7longx'",
        "weights->sum() = 2.0 and label->size() = 1 and byLong->size() = 1",
        "sizes = sameSizes and sizes->includes(2)",
        "Shelf.allInstances()->size() = 1",
    ];
    trap("shelf", ("shelf.ocl", &contract(&clauses)), |outcome| assert_eq!(checks(outcome.exits(0)), 6));
}

#[test]
fn what_cannot_be_read_is_an_error_and_leaves_the_program_alone() {
    for (clause, cause) in
        [("once->size() = 1", "use it up"), ("broken() = 1", "java.lang.IllegalStateException: not now")]
    {
        trap("shelf", ("shelf.ocl", &contract(&[clause])), |outcome| {
            assert_eq!(outcome.exits(3).says(cause).stdout, "only\n")
        });
    }
}
