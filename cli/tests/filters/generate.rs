//! Random contracts over scalars and queries, and a program that calls their methods with awkward values.

use std::fmt::Write;

use fastrand::Rng;

pub const CLASSES: usize = 14;
/// The contracts of the classes from this one on read more than their own fields.
pub const FIRST_WITH_PATHS: usize = 6;
const METHODS: usize = 20;

const PROGRAM: &str = r#"
import java.util.Random;

public class Main {
    static final Random RANDOM = new Random(7);
    static final long[] WHOLE = {0, 1, -1, 2, 3, 7, -7, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, 3037000500L,
        (1L << 53) + 1, 1L << 53, 1L << 62, Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MIN_VALUE, Long.MIN_VALUE + 1};
    static final double[] REAL = {0, -0.0, 1, -1, 0.1, 0.1f, 0.5, 3, 0x1p53, 1e38, 1e308, Double.MIN_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static long whole() { return WHOLE[RANDOM.nextInt(RANDOM.nextBoolean() ? 7 : WHOLE.length)]; }
    static double real() { return REAL[RANDOM.nextInt(REAL.length)]; }
    static boolean flip() { return RANDOM.nextBoolean(); }
    static String text() { return flip() ? null : "x"; }
"#;
const DEFINITIONS: &str =
    "context Base def: spare : Integer = LIMIT - size() def: over(least : Integer) : Boolean = i > least\n";
const PARAMETERS: &str = "int a, long n, float y, double x, boolean p, String q";
const ARGUMENTS: &str = "(int) whole(), whole(), (float) real(), real(), flip(), text()";
/// A result's type, its value, and its sort as an index into [`Scope::NAMES`].
const RESULTS: [(&str, &str, usize); 6] = [
    ("int", "(int) whole()", 0),
    ("long", "whole()", 0),
    ("float", "(float) real()", 1),
    ("double", "real()", 1),
    ("boolean", "flip()", 2),
    ("Object", "text()", 3),
];

/// The Java source and the contracts.
pub fn generate(seed: u64) -> (String, String) {
    let (mut java, mut ocl, mut main) = (String::from(PROGRAM), String::from(DEFINITIONS), String::new());
    let mut scope = Scope { random: Rng::with_seed(seed), in_call: false, has_paths: false, result: None };
    for class in 0..CLASSES {
        writeln!(java, "static class C{class} extends Base {{").unwrap();
        scope.has_paths = class >= FIRST_WITH_PATHS;
        if class % 4 == 0 {
            (scope.in_call, scope.result) = (false, None);
            writeln!(ocl, "context C{class} inv: {} or {} or z", scope.truth(1), scope.truth(1)).unwrap();
        }
        for method in 0..METHODS {
            let (ty, value, sort) = RESULTS[method % RESULTS.len()];
            let nested = format!("() -> m{}({ARGUMENTS})", scope.random.usize(..METHODS));
            writeln!(java, "{ty} m{method}({PARAMETERS}) {{ run(this, {nested}); return {value}; }}").unwrap();
            let call = format!("try {{ c{class}.m{method}({ARGUMENTS}); }} catch (IllegalStateException e) {{}}");
            writeln!(main, "for (int k = 0; k < 300; k++) {call}").unwrap();
            writeln!(ocl, "context C{class}::m{method}(a, n, y, x, p, q)").unwrap();
            (scope.in_call, scope.result) = (true, None);
            if method % 5 == 0 {
                writeln!(ocl, "  pre: {} or p", scope.truth(2)).unwrap();
            }
            scope.result = Some(sort);
            writeln!(ocl, "  post: {}", scope.truth(1 + method % 3)).unwrap();
        }
        writeln!(java, "}}\nstatic final C{class} c{class} = new C{class}();").unwrap();
    }
    (format!("{java}public static void main(String[] args) {{\n{main}}}\n}}\n"), ocl)
}

struct Scope {
    random: Rng,
    in_call: bool,
    has_paths: bool,
    /// In a postcondition, the sort of the result.
    result: Option<usize>,
}

impl Scope {
    /// The fields and the parameters of each sort: whole numbers, reals, truths and references.
    const NAMES: [(&[&str], &[&str]); 4] = [
        (&["b", "s", "i", "l", "self.l"], &["a", "n"]),
        (&["f", "d"], &["y", "x"]),
        (&["z"], &["p"]),
        (&["o"], &["q"]),
    ];

    /// Of each sort, what a filter reads through another object, a class or a query. `@pre` may stand for the `#`.
    #[rustfmt::skip]
    const PATHS: [&[&str]; 4] = [
        &["size()#", "balance#", "wrapped()#", "mixed()#", "ratio()#", "picked()#", "narrowed()#", "cast()#", "twice()#",
          "switched()#", "caught()#", "total()#", "LIMIT", "Base::shared#", "spare#", "owner.age#", "owner.getAge()#",
          "owner#.getAge()", "owner.friendsAge()#", "keeper.friend.age#", "status.rank()#", "items.size()#", "items#.size()",
          "items#->size()", "bag#->size()", "map#->size()", "map.size()#", "numbers.length#", "name.size()#", "name.length()#"],
        &["scaled()#", "mean()#"],
        &["isEmpty()#", "own#", "owner.isAdult()#", "over(ratio())", "items.isEmpty()#", "bag#->notEmpty()", "name.isEmpty()#",
          "(status# = Status::OPEN)", "(status <> status#)", "(name = name#)", "(owner# = keeper)", "(o = self)", "(o# = name)"],
        &["owner#", "keeper#", "owner.friend#", "status#"],
    ];

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn name(&mut self, sort: usize) -> String {
        let (fields, parameters) = Self::NAMES[sort];
        if self.has_paths && self.random.u8(..3) > 0 {
            let at_pre = if self.result.is_some() && self.random.bool() { "@pre" } else { "" };
            return self.pick(Self::PATHS[sort]).replace('#', at_pre);
        }
        match self.random.u8(..6) {
            0 if self.result == Some(sort) => "result".into(),
            1 if self.result.is_some() => format!("{}@pre", self.pick(fields)),
            2..5 if self.in_call => self.pick(parameters).into(),
            _ => self.pick(fields).into(),
        }
    }

    fn whole(&mut self, depth: usize) -> String {
        match self.random.u8(..if depth == 0 { 3 } else { 10 }) {
            0 => self.pick(&["0", "1", "2", "(-1)", "2147483648", "9223372036854775807"]).into(),
            1 | 2 => self.name(0),
            3 => format!("{}.abs()", self.whole(depth - 1)),
            4 => format!("(-{})", self.whole(depth - 1)),
            5 => format!("(if {} then {} else {} endif)", self.truth(depth - 1), self.whole(0), self.whole(depth - 1)),
            6 | 7 => {
                format!("{}.{}({})", self.whole(depth - 1), self.pick(&["div", "mod", "min", "max"]), self.whole(0))
            }
            _ => format!("({} {} {})", self.whole(depth - 1), self.pick(&["+", "-", "*"]), self.whole(depth - 1)),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        match self.random.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => self.pick(&["0.0", "0.1", "0.5", "1e38"]).into(),
            1 => self.whole(depth),
            2 | 3 => self.name(1),
            4 => format!("(-{})", self.number(depth - 1)),
            _ => format!("({} {} {})", self.number(depth - 1), self.pick(&["+", "-", "*", "/"]), self.number(0)),
        }
    }

    fn truth(&mut self, depth: usize) -> String {
        let compare = self.pick(&["=", "<>", "<", "<=", ">", ">="]);
        match self.random.u8(..if depth == 0 { 3 } else { 13 }) {
            0 => self.name(2),
            1 => format!("({} {} null)", self.name(3), self.pick(&["=", "<>"])),
            2 => format!("{}.oclIsUndefined()", self.name(3)),
            3 => format!("(not {})", self.truth(depth - 1)),
            4 => format!("(let v{depth} = {} in v{depth} * v{depth} {compare} {})", self.whole(1), self.whole(0)),
            5..8 => format!("({} {compare} {})", self.whole(depth), self.whole(depth - 1)),
            8..11 => format!("({} {compare} {})", self.number(depth), self.number(depth - 1)),
            _ => {
                let logic = self.pick(&["and", "or", "xor", "implies", "=", "<>"]);
                format!("({} {logic} {})", self.truth(depth - 1), self.truth(depth - 1))
            }
        }
    }
}
