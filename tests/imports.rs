//! The code's shape: imports run one way.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use regex_lite::Regex;

const STAGES: [&str; 9] =
    ["source", "tracking", "channels", "signs", "language", "utterance", "captions", "recogniser", "wiring"];
const FEATURES: [&str; 4] = ["conversation", "review", "kiosk", "teaching"];

/// For each module, by its path from the crate's root, those beside it that it or anything in it names.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// Every path that starts at `crate` or `super`, with braces multiplied out.
fn paths_in(code: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut open, mut path) = (Vec::new(), Vec::<Vec<_>>::new(), Vec::new());
    let mut last = "";
    for token in Regex::new(r"\w+|::|\S").unwrap().find_iter(code).map(|token| token.as_str()) {
        match token {
            "::" => {}
            "{" if last == "::" && !path.is_empty() => open.push(path.clone()),
            "crate" | "super" if path.is_empty() => path.push(token),
            _ if token.starts_with(char::is_alphabetic) && !path.is_empty() && ["::", "{", ","].contains(&last) => {
                path.push(token);
            }
            _ => {
                paths.extend(Some(path).filter(|path| path.len() > 1));
                if token == "}" {
                    open.pop();
                }
                path = open.last().cloned().unwrap_or_default();
            }
        }
        last = token;
    }
    paths
}

fn add_folder(folder: &Path, parent: &[&str], graph: &mut Graph) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = if ["mod", "lib", "main"].contains(&name) { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            add_folder(&path, &module, graph);
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines =
            text.lines().take_while(|line| *line != "#[cfg(test)]").filter(|line| !line.trim_start().starts_with("//"));
        for named in paths_in(&lines.collect::<Vec<_>>().join("\n")) {
            let ups = named.iter().take_while(|&&part| part == "super").count();
            let target =
                if ups == 0 { named[1..].to_vec() } else { [&module[..module.len() - ups], &named[ups..]].concat() };
            if let Some(fork) = module.iter().zip(&target).position(|(own, other)| own != other) {
                graph.entry(module[..=fork].join("::")).or_default().insert(target[..=fork].join("::"));
            }
        }
    }
}

fn graph_of(package: &str) -> Graph {
    let mut graph = Graph::new();
    add_folder(&PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "..", package, "src"]), &[], &mut graph);
    graph
}

/// The modules that are in a circle, or between two.
fn in_circles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|name, named| {
            named.iter().any(|it| before.contains_key(it)) && before.values().any(|it| it.contains(name))
        });
        if graph.len() == before.len() {
            return graph;
        }
    }
}

#[test]
fn the_check_finds_a_circle() {
    let found = paths_in("use crate::{a::{self, B}, c};\npub(super) fn f() { super::d::e(1, x) }");
    assert!(
        [&["crate", "a", "B"][..], &["crate", "c"], &["super", "d", "e"]]
            .iter()
            .all(|path| found.contains(&path.to_vec()))
    );
    let edges = [("a", "b"), ("b", "c"), ("c", "b")].map(|(from, to)| (from.to_owned(), [to.to_owned()].into()));
    assert_eq!(in_circles(edges.into()).into_keys().collect::<Vec<_>>(), ["b", "c"]);
}

#[test]
fn the_app_has_no_import_circle_and_no_feature_knows_another() {
    let graph = graph_of("app");
    for (name, named) in graph.iter().filter(|(name, _)| *name != "window") {
        assert!(FEATURES.iter().all(|feature| !named.contains(*feature)), "{name} imports {named:?}");
    }
    assert!(FEATURES.iter().all(|feature| graph["window"].contains(*feature)));
    assert_eq!(in_circles(graph), Graph::new());
}

#[test]
fn the_pipelines_modules_have_no_import_circle_and_no_stage_knows_a_later_one() {
    let mut graph = graph_of("pipeline");
    for (index, stage) in STAGES.into_iter().enumerate() {
        assert!(
            STAGES[index + 1..].iter().all(|later| !graph[stage].contains(*later)),
            "{stage} imports {:?}",
            graph[stage]
        );
    }
    graph.retain(|name, _| !name.contains("::"));
    assert_eq!(in_circles(graph), Graph::new());
}
