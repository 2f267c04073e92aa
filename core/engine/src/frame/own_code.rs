//! Finds the program's own frame in a stack whose top is all a library's.
//!
//! A lazy load reaches JDBC thirty frames below the line that caused it, and a report shows only the first few. That
//! line is told by its package: a scenario that began in `com.shop.web.Orders` takes `com.shop` for the program's. To
//! ask the host about each frame's class would be exact, but could load classes while a violation is being worded.

use base::types::{Origin, TypeDecl};
use report::{FRAMES_SHOWN, Note};

/// Names the innermost frame that is of the same program as the type, unless the report shows it anyway.
pub(super) fn note(ty: &TypeDecl, stack: &[String]) -> Option<Note> {
    let depth = depth(&ty.name, stack).filter(|&depth| depth >= FRAMES_SHOWN && ty.origin == Origin::Program)?;
    Some(Note::plain("from your code", [stack[depth].clone()]))
}

fn depth(class: &str, stack: &[String]) -> Option<usize> {
    let mut root = package(class);
    // The parent package has the other layers, unless it is no more than `com` or `org`.
    if package(root).len() > 3 {
        root = package(root);
    }
    stack.iter().position(|frame| {
        let (method, source) = frame.split_once('(').unwrap_or((frame, ""));
        let rest = package(package(method)).strip_prefix(root);
        // A generated class has no lines.
        source.contains(':') && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

fn package(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(package, _)| package)
}

#[cfg(test)]
mod tests {
    use super::depth;

    #[test]
    fn the_program_is_told_by_the_package_above() {
        let stack = [
            "com.pool.Statement.run(Statement.java:1)",
            "com.shopping.Cart.add(Cart.java:2)",
            "com.shop.data.Orders$$Proxy.all(<generated>)",
            "com.shop.data.Orders.all(Orders.java:3)",
            "shop.data.Orders.all(Orders.java:4)",
            "Main.main(Main.java:5)",
        ]
        .map(String::from);
        let classes = ["com.shop.web.Pages", "com.shop.Pages", "shop.web.Pages", "shop.Pages", "Pages", "other.Pages"];
        assert_eq!(classes.map(|class| depth(class, &stack)), [Some(3), Some(3), Some(4), Some(4), Some(5), None]);
    }
}
