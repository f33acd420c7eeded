//! What follows `--ros-args`: remaps, parameters and parameter files.

use crate::{NodeError, Parameters};
use serde_yaml_ng::{Mapping, Value};

/// Flags that launch files pass, which mean nothing here: with a value, and without.
const IGNORED: [&str; 5] = ["--log-level", "--log-config-file", "--log-file-name", "--enclave", "-e"];
const IGNORED_STARTS: [&str; 2] = ["--enable-", "--disable-"];

#[derive(Debug, PartialEq)]
pub struct Arguments {
    pub name: String,
    pub namespace: String,
    remaps: Vec<(String, String)>,
    pub parameters: Parameters,
}

impl Arguments {
    pub fn parse(words: &[String]) -> Result<Self, NodeError> {
        let mut parsed = Self {
            name: "hereabouts".into(),
            namespace: "/".into(),
            remaps: Vec::new(),
            parameters: Parameters::default(),
        };
        let (mut words, mut sources) = (words.iter().map(String::as_str), Vec::new());
        while let Some(flag) = words.next() {
            let mut value = || words.next().ok_or_else(|| wrong(format!("{flag} needs a value")));
            match flag {
                "--ros-args" | "--" => {}
                "-r" | "--remap" => match rule(value()?)? {
                    (_, "__node" | "__name", name) => parsed.name = name.into(),
                    (_, "__ns", namespace) => parsed.namespace = format!("/{}", namespace.trim_matches('/')),
                    (node, from, to) if node.is_none_or(|node| node == parsed.name) => {
                        parsed.remaps.push((from.into(), to.into()))
                    }
                    _ => {}
                },
                "-p" | "--param" | "--params-file" => sources.push((flag, value()?)),
                _ if IGNORED.contains(&flag) => drop(value()?),
                _ if IGNORED_STARTS.iter().any(|start| flag.starts_with(start)) => {}
                _ => return Err(wrong(format!("{flag} is not a ROS argument; use -r, -p or --params-file"))),
            }
        }
        // Which parts of a file apply depends on the name, which may be given after it.
        let (mut values, known) = (Mapping::new(), serde_yaml_ng::to_value(Parameters::default()).unwrap_or_default());
        for (flag, text) in sources {
            if flag == "--params-file" {
                let file = std::fs::read_to_string(text).map_err(|cause| wrong(format!("{text}: {cause}")))?;
                let tree = serde_yaml_ng::from_str(&file).map_err(|cause| wrong(format!("{text}: {cause}")))?;
                parsed.collect(&tree, "", &known, &mut values);
            } else if let (node, name, value) = rule(text)?
                && node.is_none_or(|node| node == parsed.name)
            {
                values.insert(
                    name.into(),
                    if known[name].is_string() {
                        value.trim_matches(['"', '\'']).into()
                    } else {
                        serde_yaml_ng::from_str(value).unwrap_or_default()
                    },
                );
            }
        }
        for (name, value) in &values {
            let alone = Value::Mapping(Mapping::from_iter([(name.clone(), value.clone())]));
            serde_yaml_ng::from_value::<Parameters>(alone)
                .map_err(|cause| wrong(format!("the parameter {}: {cause}", name.as_str().unwrap_or("?"))))?;
        }
        parsed.parameters =
            serde_yaml_ng::from_value(Value::Mapping(values)).map_err(|cause| wrong(cause.to_string()))?;
        let Parameters { transform_tolerance, camera_time_offset, .. } = parsed.parameters;
        match (0.0..=3600.0).contains(&transform_tolerance) && camera_time_offset.is_finite() {
            true => Ok(parsed),
            false => {
                Err(wrong("transform_tolerance must be from 0 to 3600 seconds, and camera_time_offset a number".into()))
            }
        }
    }

    /// A topic's full name, after any remap.
    pub fn resolve(&self, topic: &str) -> String {
        self.expand(
            self.remaps.iter().find(|(from, _)| self.expand(from) == self.expand(topic)).map_or(topic, |(_, to)| to),
        )
    }

    pub fn is_remapped(&self, topic: &str) -> bool {
        self.remaps.iter().any(|(from, _)| self.expand(from) == self.expand(topic))
    }

    pub fn expand(&self, topic: &str) -> String {
        let namespace = self.namespace.trim_end_matches('/');
        match topic.strip_prefix('~') {
            _ if topic.starts_with('/') => topic.into(),
            Some(private) => format!("{namespace}/{}{private}", self.name),
            None => format!("{namespace}/{topic}"),
        }
    }

    /// Takes the parameters under each key that names this node. Under a wildcard, other nodes' parameters are passed over.
    fn collect(&self, tree: &Value, path: &str, known: &Value, values: &mut Mapping) {
        let own = self.expand("~");
        for (key, inner) in tree.as_mapping().into_iter().flatten() {
            match key.as_str().unwrap_or_default() {
                "ros__parameters" if matches(&parts(path), &parts(&own)) => {
                    let given = inner
                        .as_mapping()
                        .into_iter()
                        .flatten()
                        .filter(|(name, _)| !path.ends_with('*') || known.get(name).is_some());
                    values.extend(given.map(|(name, value)| (name.clone(), value.clone())));
                }
                "ros__parameters" => {}
                key => self.collect(inner, &format!("{path}/{key}"), known, values),
            }
        }
    }
}

/// `[node:]from:=to`.
fn rule(text: &str) -> Result<(Option<&str>, &str, &str), NodeError> {
    let (left, to) = text.split_once(":=").ok_or_else(|| wrong(format!("{text:?} is not of the form name:=value")))?;
    Ok(left.split_once(':').map_or((None, left, to), |(node, from)| (Some(node), from, to)))
}

fn parts(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !part.is_empty()).collect()
}

/// `*` stands for one part of a name, and `**` for any number.
fn matches(pattern: &[&str], name: &[&str]) -> bool {
    match (pattern, name) {
        (["**", rest @ ..], _) => (0..=name.len()).any(|skipped| matches(rest, &name[skipped..])),
        ([first, rest @ ..], [part, others @ ..]) => (*first == "*" || first == part) && matches(rest, others),
        _ => pattern.is_empty() && name.is_empty(),
    }
}

fn wrong(message: String) -> NodeError {
    NodeError::Arguments(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, NodeError> {
        Arguments::parse(&Vec::from_iter(line.split(' ').map(String::from)))
    }

    #[test]
    fn names_are_expanded_and_remapped_as_ros_does() {
        let parsed = parse("--ros-args -r __ns:=/one -r __node:=eye -r image:=camera/left -r /tf:=tf -r other:amcl_pose:=x --log-level info").unwrap();
        let names = ["image", "/tf", "amcl_pose", "~/room", "/diagnostics"].map(|name| parsed.resolve(name));
        assert_eq!(names, ["/one/camera/left", "/one/tf", "/one/amcl_pose", "/one/eye/room", "/diagnostics"]);
    }

    #[test]
    fn a_file_gives_this_node_its_own_parameters_and_later_ones_win() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "/**: {ros__parameters: {use_sim_time: true, rate: 3}}\namcl: {ros__parameters: {tf_broadcast: false}}\n\
                    one: {hereabouts: {ros__parameters: {transform_tolerance: 2, odom_frame_id: wheels}}}";
        std::fs::write(&file, text).unwrap();
        let found = parse(&format!("--params-file {} -p odom_frame_id:=7 -r __ns:=/one", file.path().display()))
            .unwrap()
            .parameters;
        assert_eq!(
            found,
            Parameters {
                use_sim_time: true,
                transform_tolerance: 2.0,
                odom_frame_id: "7".into(),
                ..Parameters::default()
            }
        );
    }

    #[test]
    fn mistakes_are_named() {
        for (line, cause) in [
            ("-p tf_brodcast:=false", "tf_brodcast"),
            ("-p tf_broadcast:=3", "tf_broadcast"),
            ("-r image", "name:=value"),
            ("--fast", "--fast"),
        ] {
            assert!(parse(line).unwrap_err().to_string().contains(cause), "{line}");
        }
    }
}
