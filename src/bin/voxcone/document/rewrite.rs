//! Saves changes into a settings file's own text, so that its comments, order and spelling stay.
//!
//! Only what has come to mean something else is written. A comment whose key has gone moves down to the
//! next key.

use toml_edit::{ArrayOfTables, Decor, DocumentMut, Item, RawString, Table};
use toml_parser::{Source, lexer::TokenKind};

/// Gives what a text means, with every default filled in, unless it is no settings file.
pub type Meaning = fn(&str) -> Option<toml::Table>;

/// Some defaults follow other keys, such as the preset. A second round sees what the first did to them,
/// and a third finds nothing left to do.
const ROUNDS: usize = 3;

/// `old`, changed to mean what `new` does. If it can no longer be read, its comments go on top of `new`.
pub fn rewritten(old: &str, new: &str, meaning: Meaning) -> String {
    let text = edited(old, new, meaning).unwrap_or_else(|| comments(old) + new);
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

fn edited(old: &str, new: &str, meaning: Meaning) -> Option<String> {
    let (mut document, spelled) = (old.parse::<DocumentMut>().ok()?, new.parse::<DocumentMut>().ok()?);
    let wanted = meaning(new)?;
    // What a text means does not tell its version.
    Merge::default().replace(document.as_table_mut(), "version", spelled.get("version")?, true);
    for _ in 0..ROUNDS {
        let text = document.to_string();
        let present = meaning(&text)?;
        if present == wanted {
            return Some(text);
        }
        let mut merge = Merge::default();
        let change = Change { present: &present, wanted: &wanted, spelled: spelled.as_table() };
        merge.table(document.as_table_mut(), change, true);
        document.set_trailing(merge.orphans + document.trailing().as_str()?);
    }
    None
}

/// Each on a line of its own.
fn comments(text: &str) -> String {
    let found = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    found.map(|token| format!("{}\n", text[token.span().start()..token.span().end()].trim_end())).collect()
}

/// What a table means now, what it is to mean, and how a new file would spell that.
#[derive(Clone, Copy)]
struct Change<'a> {
    present: &'a toml::Table,
    wanted: &'a toml::Table,
    spelled: &'a Table,
}

#[derive(Default)]
struct Merge {
    /// Comments that wait for a line to stand above.
    orphans: String,
}

impl Merge {
    fn table(&mut self, table: &mut Table, change: Change, is_root: bool) {
        let Change { present, wanted, spelled } = change;
        let mut keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
        keys.extend(spelled.iter().map(|(key, _)| key.to_owned()).filter(|key| !table.contains_key(key)));
        for key in &keys {
            let (Some(after), Some(spelled)) = (wanted.get(key), spelled.get(key)) else {
                self.remove(table, key);
                continue;
            };
            let before = present.get(key);
            if is_root && before.is_some_and(|before| before.is_table() && before != after) {
                table.entry(key).or_insert_with(toml_edit::table);
            }
            self.adopt(table, key);
            match (table.get_mut(key), before, after, spelled) {
                _ if before == Some(after) => {}
                (
                    Some(Item::Table(inner)),
                    Some(toml::Value::Table(present)),
                    toml::Value::Table(wanted),
                    Item::Table(spelled),
                ) => self.table(inner, Change { present, wanted, spelled }, false),
                (
                    Some(Item::ArrayOfTables(entries)),
                    Some(toml::Value::Array(present)),
                    toml::Value::Array(wanted),
                    Item::ArrayOfTables(spelled),
                ) => self.entries(entries, present, wanted, spelled),
                _ => self.replace(table, key, spelled, is_root),
            }
        }
    }

    /// Lights, materials and the like. Each keeps its comments when it is renamed, or others come and go.
    fn entries(
        &mut self,
        entries: &mut ArrayOfTables,
        present: &[toml::Value],
        wanted: &[toml::Value],
        spelled: &ArrayOfTables,
    ) {
        let [present, wanted] =
            [present, wanted].map(|list| Vec::from_iter(list.iter().filter_map(toml::Value::as_table)));
        let (mut old, mut first) = (std::mem::take(entries).into_iter(), 0);
        for (&after, spelled) in wanted.iter().zip(spelled) {
            let was_renamed = |before: &&toml::Table| {
                is_alike(before, after) && !wanted.iter().any(|other| is_same_part(before, other))
            };
            let rest = || present[first..].iter();
            let skipped = rest()
                .position(|before| is_same_part(before, after))
                .or_else(|| rest().position(was_renamed));
            old.by_ref().take(skipped.unwrap_or(0)).for_each(|gone| self.orphan(Item::Table(gone)));
            let Some((skipped, mut entry)) = skipped.and_then(|skipped| Some((skipped, old.next()?))) else {
                entries.push(unplaced(spelled));
                continue;
            };
            first += skipped + 1;
            self.place(entry.decor_mut());
            if present[first - 1] != after {
                self.table(&mut entry, Change { present: present[first - 1], wanted: after, spelled }, false);
            }
            entries.push(entry);
        }
        old.for_each(|gone| self.orphan(Item::Table(gone)));
    }

    /// Only the sections of the root get headers.
    fn replace(&mut self, table: &mut Table, key: &str, spelled: &Item, is_root: bool) {
        let value = spelled.clone().into_value();
        if let (Some(Item::Value(old)), Ok(mut value)) = (table.get_mut(key), value.clone()) {
            *value.decor_mut() = std::mem::take(old.decor_mut());
            self.orphans += &comments(&std::mem::replace(old, value).to_string());
        } else {
            self.remove(table, key);
            table[key] = match (spelled, value) {
                (Item::Table(section), _) if is_root => Item::Table(unplaced(section)),
                (Item::ArrayOfTables(entries), _) if is_root => {
                    Item::ArrayOfTables(entries.iter().map(unplaced).collect())
                }
                (_, value) => value.map_or(Item::None, Item::Value),
            };
        }
        self.adopt(table, key);
    }

    fn remove(&mut self, table: &mut Table, key: &str) {
        if let Some((key, item)) = table.remove_entry(key) {
            self.orphans += &comments(prefix(key.leaf_decor()));
            self.orphan(item);
        }
    }

    fn orphan(&mut self, item: Item) {
        let mut alone = DocumentMut::new();
        alone["gone"] = item;
        self.orphans += &comments(&alone.to_string());
    }

    /// Puts the waiting comments above the line of `key`, if it has one to itself.
    fn adopt(&mut self, table: &mut Table, key: &str) {
        match table.get_key_value_mut(key) {
            Some((mut key, Item::Value(_))) => self.place(key.leaf_decor_mut()),
            Some((_, Item::Table(inner))) if !inner.is_implicit() && !inner.is_dotted() => {
                self.place(inner.decor_mut())
            }
            _ => {}
        }
    }

    fn place(&mut self, decor: &mut Decor) {
        if !self.orphans.is_empty() {
            decor.set_prefix(std::mem::take(&mut self.orphans) + prefix(decor));
        }
    }
}

fn prefix(decor: &Decor) -> &str {
    decor.prefix().and_then(RawString::as_str).unwrap_or_default()
}

/// Without its place in the text that it came from, so that it follows its neighbour.
fn unplaced(table: &Table) -> Table {
    let inline = |(key, item): (&str, &Item)| Some((key.to_owned(), item.clone().into_value().ok()?));
    table.iter().filter_map(inline).collect()
}

fn is_same_part(a: &toml::Table, b: &toml::Table) -> bool {
    ["name", "index", "copy"].into_iter().all(|key| a.get(key) == b.get(key))
}

/// Whether most of what `a` says holds for `b` too.
fn is_alike(a: &toml::Table, b: &toml::Table) -> bool {
    2 * a.iter().filter(|&(key, value)| b.get(key) == Some(value)).count() > a.len()
}
