//! Values as the words that `SeqwatchDriver.java` reads and writes: a letter for the type, and then the value.

use explore::{Argument, Literal};

const TYPES: [(char, &str, &str); 7] = [
    ('B', "byte", "java.lang.Byte"),
    ('S', "short", "java.lang.Short"),
    ('I', "int", "java.lang.Integer"),
    ('J', "long", "java.lang.Long"),
    ('F', "float", "java.lang.Float"),
    ('D', "double", "java.lang.Double"),
    ('C', "char", "java.lang.Character"),
];

pub fn write(Argument { value, ty }: &Argument) -> String {
    let letter =
        TYPES.iter().find(|(_, own, boxed)| [Some(*own), Some(*boxed)].contains(&ty.as_deref())).map(|it| it.0);
    let hex = |text: &str| String::from_iter(text.encode_utf16().map(|unit| format!("{unit:04x}")));
    match (value, letter) {
        (Literal::Bool(value), _) => format!("Z{value}"),
        (&Literal::Int(value), Some(letter @ ('F' | 'D'))) => format!("{letter}{}", (value as f64).to_bits() as i64),
        (&Literal::Int(value), _) => {
            format!("{}{value}", letter.unwrap_or(if i32::try_from(value).is_ok() { 'I' } else { 'J' }))
        }
        (Literal::Real(value), _) => format!("{}{}", letter.unwrap_or('D'), value.to_bits() as i64),
        (Literal::Text(text), _) => format!("{}{}", letter.unwrap_or('T'), hex(text)),
        (Literal::Constant(name), _) => format!("K{}", hex(name)),
        (Literal::ResultOf(step), _) => format!("R{step}"),
        _ => "N".into(),
    }
}

/// Gives `None` for an object.
pub fn read(word: &str) -> Option<Argument> {
    let (letter, rest) = (word.chars().next()?, word.get(1..)?);
    let units = (0..rest.len() / 4).map(|at| u16::from_str_radix(rest.get(4 * at..4 * at + 4)?, 16).ok());
    let text = || String::from_utf16(&units.collect::<Option<Vec<_>>>()?).ok();
    let value = match letter {
        'N' => Literal::Null,
        'Z' => Literal::Bool(rest == "true"),
        'B' | 'S' | 'I' | 'J' => Literal::Int(rest.parse().ok()?),
        'F' | 'D' => Literal::Real(f64::from_bits(rest.parse::<i64>().ok()? as u64)),
        'C' | 'T' => Literal::Text(text()?),
        'K' => Literal::Constant(text()?),
        _ => return None,
    };
    Some(Argument { value, ty: TYPES.iter().find(|it| it.0 == letter).map(|it| it.1.into()) })
}
