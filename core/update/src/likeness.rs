//! How much two names look like one that has been renamed.

/// The lower-case words of a name in camel case or with underscores.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut is_new = true;
    for letter in name.chars() {
        let is_run_of_capitals = is_new && letter.is_uppercase() && words.last().is_some_and(|it| it.len() == 1);
        if !letter.is_alphanumeric() {
            words.push(String::new());
        } else if words.is_empty() || (letter.is_uppercase() && !is_run_of_capitals) {
            words.push(letter.to_lowercase().collect());
        } else if let Some(word) = words.last_mut() {
            word.extend(letter.to_lowercase());
        }
        is_new = letter.is_uppercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// 2 if they begin alike and half their words or most of their letters are the same, 1 if a word is, and otherwise 0.
pub(crate) fn likeness(old: &str, new: &str) -> u32 {
    let (old, new) = (words(old), words(new));
    let is_slip = |old: &str, new: &str| strsim::normalized_damerau_levenshtein(old, new) >= 0.75;
    let shared = old.iter().filter(|word| new.contains(word)).count();
    // The first word says what is done: `undoOrder` is no other name for `setOrder`.
    let begin_alike = old.first().zip(new.first()).is_some_and(|(old, new)| is_slip(old, new));
    // Half of all methods begin with one of these.
    let says_little = shared == 1 && old.first() == new.first() && ["get", "set", "is"].contains(&old[0].as_str());
    if begin_alike
        && ((2 * shared >= old.len().max(new.len()) && !says_little) || is_slip(&old.concat(), &new.concat()))
    {
        return 2;
    }
    u32::from(shared > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_words_and_small_slips_count() {
        for (old, new, expected) in [
            ("deletePerson", "deleteStudent", 2),
            ("recieve", "receive", 2),
            ("book", "bookSale", 2),
            ("getName", "getAge", 1),
            ("AddressBookParser", "TutorTrackParser", 1),
            ("undoAddressBook", "setAddressBook", 1),
            ("book", "post", 0),
        ] {
            assert_eq!(likeness(old, new), expected, "{old} {new}");
        }
    }
}
