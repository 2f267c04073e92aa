//! The numbers that bound what a spec may cost.

macro_rules! limits {
    ($($(#[$doc:meta])* $field:ident $name:literal = $default:expr;)*) => {
        /// Bounds on size, nesting and work. Each has a name by which users adjust it and messages refer to it.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $field: usize,)*
            /// By how many thousandths every upper bound on time is multiplied.
            time_scale: u64,
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* time_scale: 1000 }
            }
        }

        impl Limits {
            const NAMES: &[&str] = &[$($name),*];

            fn by_name(&mut self, name: &str) -> Option<&mut usize> {
                match name {
                    $($name => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    };
}

limits! {
    /// Bytes in one spec file.
    file_size "file-size" = 32 << 20;
    /// Bytes of diagrams and contracts in one file, and lines or tags in a page or a model.
    spec_size "spec-size" = 2 << 20;
    /// Bytes that the includes, macros and loops of one spec file may work through.
    expansion "expansion" = 8 << 20;
    /// Depth of expressions, fragments, states and includes in a spec.
    nesting "nesting" = 64;
    /// Elements in one OCL collection.
    collection_size "collection-size" = 1_000_000;
    /// Steps in the evaluation of one expression.
    steps "steps" = 10_000_000;
    /// Depth of calls of `def`s, and of collections that hold each other.
    recursion "recursion" = 100;
    /// Live alternatives in one scenario.
    alternatives "alternatives" = 256;
    /// Open scenarios of one diagram on one thread.
    scenarios "scenarios" = 1024;
    /// Transition pairs or paths of one diagram that coverage counts.
    combinations "combinations" = 10_000;
    /// Asynchronous messages of one diagram that are due at one time.
    awaited "awaited" = 100_000;
    /// Threads of a trace that have made a call and not ended.
    threads "threads" = 120_000;
    /// Distinct findings kept in full for one spec, and errors for one file. Further ones are only counted.
    findings "findings" = 100;
    /// States of a machine and its threads that test generation explores.
    states "states" = 1_000_000;
    /// Different states and values of the machine alone that test generation explores.
    valuations "valuations" = 50_000;
    /// Calls that test generation makes to get anywhere.
    sequence_length "sequence-length" = 200;
}

impl Limits {
    /// Applies a setting written `NAME=NUMBER`, or says what is wrong with it. The name is a limit's, or `time-scale`.
    pub fn set(&mut self, setting: &str) -> Result<(), String> {
        let (name, number) = setting.split_once('=').unwrap_or((setting, ""));
        if name == "time-scale" {
            let scale = number.parse::<f64>().ok().filter(|scale| (0.001..=1e6).contains(scale));
            let scale =
                scale.ok_or_else(|| format!("`time-scale` needs a number from 0.001 to 1000000, not `{number}`"))?;
            self.time_scale = (scale * 1000.0).round() as u64;
            return Ok(());
        }
        let known = || format!("there is no limit `{name}`; the limits are {}", Self::NAMES.join(", "));
        let limit = self.by_name(name).ok_or_else(known)?;
        *limit = number
            .parse()
            .ok()
            .filter(|&number| number > 0)
            .ok_or_else(|| format!("the limit `{name}` needs a positive whole number, as in `{name}={limit}`"))?;
        Ok(())
    }

    /// An upper bound in nanoseconds, as `time-scale` stretches it.
    pub fn stretch(&self, nanoseconds: u64) -> u64 {
        (u128::from(nanoseconds) * u128::from(self.time_scale) / 1000).try_into().unwrap_or(u64::MAX)
    }

    /// The size in bytes past which a spec file is refused, so that a host need not read more.
    pub fn file_size(&self) -> usize {
        self.file_size
    }
}
