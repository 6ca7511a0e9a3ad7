//! What a Java source file must be called, and the class that starts it.

/// Names are those of classes at the top of the file.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    pub public_class: Option<String>,
    /// With its package. The public class comes first, if several have a `main`.
    pub main_class: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let words = words(source);
    let mut outline = Outline::default();
    let (mut package, mut class) = (String::new(), "");
    let (mut depth, mut is_public) = (0, false);
    for (at, &word) in words.iter().enumerate() {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_in_public = outline.public_class.as_deref() == Some(class);
        match (depth, word) {
            (_, "{") => depth += 1,
            (_, "}") => depth -= 1,
            (0, "package") => package = format!("{next}."),
            (0, "public") => is_public = true,
            (0, "class" | "interface" | "enum" | "record") => {
                class = next;
                if std::mem::take(&mut is_public) {
                    outline.public_class = Some(class.into());
                }
            }
            (1, "void") if next == "main" && (outline.main_class.is_none() || is_in_public) => {
                outline.main_class = Some(format!("{package}{class}"));
            }
            _ => {}
        }
    }
    outline
}

/// The braces and the dotted names of `source`, outside comments and quotes.
fn words(source: &str) -> Vec<&str> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let (mut words, mut rest) = (Vec::new(), source);
    while let Some(first) = rest.chars().next() {
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
        if let Some((open, close)) = skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = &rest[open.len()..];
            while !rest.is_empty() && !rest.starts_with(close) {
                let is_escape = rest.starts_with('\\') && !open.starts_with('/');
                let mut characters = rest.chars();
                characters.nth(usize::from(is_escape));
                rest = characters.as_str();
            }
            rest = rest.strip_prefix(close).unwrap_or(rest);
            continue;
        }
        let name = rest.split(|c| !is_in_name(c)).next().unwrap_or_default();
        let (word, after) = rest.split_at(name.len().max(first.len_utf8()));
        if !name.is_empty() || "{}".contains(first) {
            words.push(word);
        }
        rest = after;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_nested_classes_do_not_mislead() {
        let source = r#"package a.b; // public class Old {
            /* public class Older { */
            class Helper { String s = "\"}"; char c = '{'; static void main(String[] a) {} }
            public final class Sum { public static class Inner {} public static void main(String[] a) {} }"#;
        let wanted =
            Outline { public_class: Some("Sum".into()), main_class: Some("a.b.Sum".into()) };
        assert_eq!(outline(source), wanted);
    }

    #[test]
    fn the_main_class_need_not_be_public() {
        let found = outline("public class A {} class B { public static void main(String[] a) {} }");
        assert_eq!(found, Outline { public_class: Some("A".into()), main_class: Some("B".into()) });
    }
}
