//! Total CMS's `filterCollection` and `sortCollection`.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Args, Host};
use crate::template::error::{Result, excerpt, render_error};
use crate::template::php::{self, array};
use crate::template::query::{self, Filter, SortKey};

fn objects(host: &mut dyn Host, args: &Args) -> Result<Vec<Value>> {
    args.given(0)
        .map_or(Ok(Vec::new()), |objects| array::values(objects, host))
}

/// Each rule's `property`, and its values for the two other keys.
fn rules(host: &mut dyn Host, args: &Args, keys: [&str; 2]) -> Result<Vec<(String, [Value; 2])>> {
    let shape = format!("a rule is a map with property, {} and {}", keys[0], keys[1]);
    let read = |rule: Value| {
        let get = |key| rule.get_attr(key).unwrap_or_default();
        let property = get("property");
        if rule.kind() != ValueKind::Map || php::is_null(&property) {
            return Err(php::expected("a list of rules, each with a property", &rule).hint(&shape));
        }
        for (key, _) in array::iter(&rule) {
            let key = php::strict_text(&key)?;
            if key != "property" && !keys.contains(&&*key) {
                let message = format!("`{}` is not supported in a rule", excerpt(&key));
                return Err(render_error(message).hint(&shape));
            }
        }
        Ok((php::strict_text(&property)?.into_owned(), keys.map(get)))
    };
    let rules = array::values(args.at(1), host)?;
    host.spend(rules.len() * 8)?;
    let rules: Vec<_> = rules.into_iter().map(read).collect::<Result<_>>()?;
    match rules.iter().find(|(property, _)| property.len() > 256) {
        Some(_) => Err(render_error(
            "a rule's property is too long to name a field",
        )),
        None => Ok(rules),
    }
}

pub fn filter(host: &mut dyn Host, args: Args) -> Result<Value> {
    let mut objects = objects(host, &args)?;
    for (property, [operator, value]) in rules(host, &args, ["operator", "value"])? {
        host.spend(value.len().unwrap_or(0))?;
        let operator = php::strict_text(&operator)?;
        let operator = Some(&*operator).filter(|name| !name.is_empty());
        let filter =
            Filter::new(property, operator.unwrap_or("equal"), value).map_err(render_error)?;
        for object in &objects {
            host.spend(filter.cost(object))?;
        }
        objects.retain(|object| filter.matches(object, host.zone()));
    }
    Ok(objects.into())
}

pub fn sort(host: &mut dyn Host, args: Args) -> Result<Value> {
    let mut objects = objects(host, &args)?;
    let rounds = objects.len().max(2).ilog2() as usize;
    let mut keys = Vec::new();
    for (property, [reverse, natural]) in rules(host, &args, ["reverse", "natural"])? {
        let key = SortKey {
            property,
            reverse: php::is_true(&reverse),
            natural: php::is_true(&natural),
        };
        let bytes_per_step = if key.natural { 6 } else { 512 };
        for object in &objects {
            let field = query::field(object, &key.property);
            host.spend(rounds * (1 + field.as_str().map_or(0, str::len) / bytes_per_step))?;
        }
        keys.push(key);
    }
    query::sort(&mut objects, &keys);
    Ok(objects.into())
}
