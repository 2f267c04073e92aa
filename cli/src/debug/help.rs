//! The console's commands as `help` lists them, and as completion offers them.

/// The fixed words of each command, what follows them, and what it does.
const COMMANDS: &[(&str, &str, &str)] = &[
    ("continue", "", "Let the program run until something stops it"),
    ("step", "", "Run to the next call or return that a spec watches"),
    ("quit", "", "End the program at once, and give the report"),
    ("print", "EXPRESSION, …", "Evaluate OCL, with @local, @this and $variables"),
    ("", "$name = EXPRESSION", "Keep an object or a value"),
    ("where", "", "Show the stack of the stopped thread"),
    ("on reach", "Class.LINE: { … }", "Run a block before a line runs. Without a block, stop there"),
    ("on enter", "Class.method: { … }", "… when a method starts. A constructor is Class.<init>"),
    ("on exit", "Class.method: { … }", "… when it returns or throws"),
    ("on catch", "$X.signal: { … }", "… when a monitor or a named spec raises a signal, such as error"),
    ("stop", "", "In a block, stop the program once the block has run"),
    ("create", "$X Diagram(ARGUMENT, …)", "Make a monitor for one scenario of a sequence diagram"),
    ("", "$X.display()", "Draw its diagram, with the position reached and the bindings"),
    ("display", "", "Draw the scenarios that are open on the stopped thread"),
    ("monitors", "", "List the specs, variables, monitors and rules"),
    ("delete", "NUMBER | $name", "Remove a rule, a variable or a monitor"),
    ("load program", "Class", "Make sure that the program has this class"),
    ("load diagram", "Name", "Load a diagram from the file of its name, unless it is loaded"),
    ("load spec", "[FILE]", "Add a file or a folder, and read all specs again"),
    ("delete spec", "FILE", "Remove a file or a folder of specs"),
    ("help", "[COMMAND]", "Show this list, or a part of it"),
];

pub fn about(topic: &str) -> String {
    let usages = COMMANDS.iter().map(|(words, rest, meaning)| (format!("{words} {rest}"), meaning));
    let lines = usages.filter(|(usage, _)| usage.contains(topic));
    let text: String = lines.map(|(usage, meaning)| format!("  {:32}{meaning}\n", usage.trim())).collect();
    if text.is_empty() { format!("There is no command `{topic}`. These are:\n{}", about("")) } else { text }
}

/// The fixed words that can come next, if the text so far calls for one.
pub fn words_after(typed: &str) -> Vec<&'static str> {
    let typed: Vec<_> = typed.split_whitespace().filter(|&word| word != "help").collect();
    if typed == ["delete"] {
        return Vec::new();
    }
    let next = |&(words, ..): &(&'static str, &str, &str)| {
        let mut words = words.split_whitespace();
        typed.iter().all(|&word| words.next() == Some(word)).then(|| words.next())?
    };
    COMMANDS.iter().filter_map(next).collect()
}
