//! One view of an XML element and a JSON value, so that both of Tiled's formats share a reader.

use std::{borrow::Cow, fmt};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::value::RawValue;

use super::{limits::MAX_JSON_MEMBERS, source::Source};
use crate::model::Problem;

pub struct Node<'a> {
    pub source: &'a Source,
    pub form: Form<'a>,
}

pub type Nodes<'a> = Box<dyn Iterator<Item = Result<Node<'a>, Problem>> + 'a>;

pub enum Form<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    /// A slice of the source, whose address gives its line, and its members if it is an object.
    Json(&'a str, Vec<(String, &'a str)>),
}

impl Source {
    /// Passes the root, which must be of this `kind`, to `read`. The content decides the format, not the file's name.
    pub fn parse<T>(&self, kind: &str, read: impl FnOnce(&Node) -> Result<T, Problem>) -> Result<T, Problem> {
        let read = |root: Node| match root.kind() {
            found if found.is_empty() || found == kind => read(&root),
            found => Err(root.problem(format!("expected a Tiled {kind}, but this file holds a {}", quoted(&found)))),
        };
        let text = self.text.trim_start();
        match text.bytes().next() {
            Some(b'{') => read(Node::json(self, text)?),
            Some(b'<') => read(Node { source: self, form: Form::Xml(self.xml()?.root_element()) }),
            Some(_) => {
                Err(self.problem(1, format!("expected a Tiled {kind}, but this is neither XML nor a JSON object")))
            }
            None => Err(self.problem(1, format!("expected a Tiled {kind}, but the file is empty"))),
        }
    }
}

impl<'a> Node<'a> {
    /// `text` is a slice of the source.
    pub fn json(source: &'a Source, text: &'a str) -> Result<Self, Problem> {
        let fields = if text.starts_with('{') { members(source, text)? } else { Vec::new() };
        Ok(Self { source, form: Form::Json(text, fields) })
    }

    pub fn is_xml(&self) -> bool {
        matches!(self.form, Form::Xml(_))
    }

    pub fn line(&self) -> u32 {
        match &self.form {
            Form::Xml(element) => self.source.line_at(element.range().start),
            Form::Json(text, _) => self.source.line_of(text),
        }
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(&self.source.file, self.line(), message)
    }

    /// A problem on the line of one attribute or field.
    pub fn problem_at(&self, name: &str, message: impl Into<String>) -> Problem {
        let line = match &self.form {
            Form::Xml(element) => element.attribute_node(name).map(|found| self.source.line_at(found.range().start)),
            Form::Json(..) => self.raw(name).map(|text| self.source.line_of(text)),
        };
        Problem::new(&self.source.file, line.unwrap_or_else(|| self.line()), message)
    }

    /// An element's tag, or an object's `type`.
    pub fn kind(&self) -> Cow<'a, str> {
        match &self.form {
            Form::Xml(element) => element.tag_name().name().into(),
            Form::Json(..) => self.text("type").unwrap_or_default(),
        }
    }

    /// A JSON field as it was written, unless it is null.
    pub fn raw(&self, name: &str) -> Option<&'a str> {
        let Form::Json(_, fields) = &self.form else { return None };
        fields.iter().rfind(|(key, _)| key == name).map(|(_, text)| *text).filter(|text| *text != "null")
    }

    /// An attribute or a field, as text.
    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        match &self.form {
            Form::Xml(element) => element.attribute(name).map(Cow::from),
            Form::Json(..) => self.raw(name).map(unquoted),
        }
    }

    /// The same, unless it is empty.
    pub fn word(&self, name: &str) -> Option<String> {
        self.text(name).filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    /// Tiled 1.9 calls it `class`; versions before and after call it `type`.
    pub fn class(&self) -> Option<String> {
        self.word("class").or_else(|| self.word("type"))
    }

    pub fn float(&self, name: &str) -> Result<Option<f64>, Problem> {
        self.parsed(name, "a number", parse_float)
    }

    pub fn int<T: TryFrom<i64>>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.parsed(name, "a whole number in range", |text| parse_int(text)?.try_into().ok())
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Problem> {
        self.parsed(name, "true or false", parse_bool)
    }

    /// A whole number that must be there, and above zero.
    pub fn size(&self, name: &str) -> Result<u32, Problem> {
        let size = self.parsed(name, "a whole number above 0", |text| {
            u32::try_from(parse_int(text)?).ok().filter(|size| *size > 0)
        })?;
        size.ok_or_else(|| self.problem(format!("`{name}` is missing")))
    }

    fn parsed<T>(&self, name: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Problem> {
        let wrong = |text: &str| self.problem_at(name, format!("`{name}` must be {wanted}, not {}", quoted(text)));
        self.text(name).filter(|text| !text.is_empty()).map(|text| parse(&text).ok_or_else(|| wrong(&text))).transpose()
    }

    /// The first element with this tag, or the field of this name.
    pub fn child(&self, name: &str) -> Result<Option<Self>, Problem> {
        match self.raw(name) {
            Some(text) => Self::json(self.source, text).map(Some),
            None => Ok(self.elements().find(|element| element.kind() == name)),
        }
    }

    /// The elements with one of these tags, or the objects in the array `field`.
    pub fn list(&self, tags: &'static [&'static str], field: &str) -> Result<Nodes<'a>, Problem> {
        match self.raw(field) {
            _ if self.is_xml() => self.items(tags),
            Some(text) if text.starts_with('[') => Self::json(self.source, text)?.items(tags),
            // Tools written in Lua give an empty list as an object.
            None | Some("{}") => Ok(Box::new(std::iter::empty())),
            Some(_) => Err(self.problem_at(field, format!("`{field}` must be an array"))),
        }
    }

    /// The elements with one of these tags, or the objects in this array.
    pub fn items(&self, tags: &'static [&'static str]) -> Result<Nodes<'a>, Problem> {
        let source = self.source;
        let object = move |(_, text)| match Self::json(source, text)? {
            node if text.starts_with('{') => Ok(node),
            node => Err(node.problem(format!("expected an object, not {}", quoted(text)))),
        };
        Ok(match self.form {
            Form::Json(text, _) if text.starts_with('[') => Box::new(members(source, text)?.into_iter().map(object)),
            _ => Box::new(self.elements().filter(|element| tags.contains(&&*element.kind())).map(Ok)),
        })
    }

    /// A JSON object's members.
    pub fn fields(&self) -> &[(String, &'a str)] {
        match &self.form {
            Form::Xml(_) => &[],
            Form::Json(_, fields) => fields,
        }
    }

    /// The text inside an element.
    pub fn content(&self) -> Cow<'a, str> {
        let Form::Xml(element) = &self.form else { return "".into() };
        let parts: Vec<&str> =
            element.children().filter(|part| part.is_text()).filter_map(|part| part.text()).collect();
        if let [whole] = parts[..] { whole.into() } else { parts.concat().into() }
    }

    fn elements(&self) -> impl Iterator<Item = Self> + use<'a> {
        let source = self.source;
        let children = if let Form::Xml(element) = &self.form { Some(element.children()) } else { None };
        let elements = children.into_iter().flatten().filter(|child| child.is_element());
        elements.map(move |element| Self { source, form: Form::Xml(element) })
    }
}

/// What a JSON string says, or any other value as it was written.
pub fn unquoted(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains('\\') => serde_json::from_str::<String>(text).map_or(inside.into(), Cow::from),
        Some(inside) => inside.into(),
        None => text.into(),
    }
}

/// The start of a user's text, fit for a one-line message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 120;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

pub fn parse_float(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Some writers give whole numbers as `16.0` or `2.147483649e+09`.
pub fn parse_int(text: &str) -> Option<i64> {
    let whole = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    text.trim().parse().ok().or_else(|| parse_float(text).filter(whole).map(|number| number as i64))
}

pub fn parse_bool(text: &str) -> Option<bool> {
    let is = |word: &str| text.trim().eq_ignore_ascii_case(word);
    (is("true") || is("1")).then_some(true).or((is("false") || is("0")).then_some(false))
}

/// An object's fields, or an array's items under empty names, each left unparsed.
pub fn members<'a>(source: &Source, text: &'a str) -> Result<Vec<(String, &'a str)>, Problem> {
    serde_json::from_str(text).map(|Members(members)| members).map_err(|error| {
        let line = source.line_of(text) + error.line().saturating_sub(1) as u32;
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Problem::new(&source.file, line, format!("this is not valid JSON: {cause}"))
    })
}

struct Members<'a>(Vec<(String, &'a str)>);

impl<'a> Members<'a> {
    fn push<E: de::Error>(&mut self, name: String, value: &'a RawValue) -> Result<(), E> {
        if self.0.len() == MAX_JSON_MEMBERS {
            return Err(E::custom(format!("an object or array has more than {MAX_JSON_MEMBERS} members")));
        }
        self.0.push((name, value.get()));
        Ok(())
    }
}

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'a> de::Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry()? {
            self.push(name, value)?;
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(value) = items.next_element()? {
            self.push(String::new(), value)?;
        }
        Ok(self)
    }
}
