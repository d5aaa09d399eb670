//! Which of a crate's sibling modules use which.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::Path,
};

use crate::source::{self, Modules, Segments};

/// Imports are followed this far, since `use anyhow::anyhow` seems to lead to itself.
const MAX_HOPS: usize = 8;

pub struct Graph {
    modules: Modules,
    /// For each module, the siblings that it or a descendant uses, with one example of each.
    uses: BTreeMap<Segments, BTreeMap<Segments, String>>,
}

impl Graph {
    pub fn of(src: &Path) -> Self {
        let mut graph = Self { modules: source::read(src), uses: BTreeMap::new() };
        for (user, module) in &graph.modules {
            for glob in &module.globs {
                let is_ancestor = glob.iter().all(|step| step == "super" || step == "crate");
                assert!(!is_ancestor, "{user:?} hides what it uses: name its imports");
            }
            for path in &module.paths {
                let Some(used) = graph.resolve(user, user, path, MAX_HOPS) else { continue };
                // A module may use its ancestors and its descendants.
                let Some(fork) = user.iter().zip(&used).position(|(a, b)| a != b) else { continue };
                let example = format!("{} uses {}", user.join("::"), path.join("::"));
                let siblings = graph.uses.entry(user[..=fork].to_vec()).or_default();
                siblings.entry(used[..=fork].to_vec()).or_insert(example);
            }
        }
        graph
    }

    /// The module that `path`, as written in `scope`, leads to, or the first one on the way that is not
    /// an ancestor of `user`. Nothing if it leads to a plain item of an ancestor, or out of the crate.
    fn resolve(
        &self,
        user: &[String],
        scope: &[String],
        path: &[String],
        hops: usize,
    ) -> Option<Segments> {
        let (Some((step, rest)), true) = (path.split_first(), user.starts_with(scope)) else {
            return Some(scope.to_vec());
        };
        let child = [scope, std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => return self.resolve(user, &[], rest, hops),
            "self" => return self.resolve(user, scope, rest, hops),
            "super" => return self.resolve(user, scope.split_last()?.1, rest, hops),
            _ if self.modules.contains_key(&child) => {
                return self.resolve(user, &child, rest, hops);
            }
            _ => {}
        }
        let module = &self.modules[scope];
        let hops = hops.checked_sub(1)?;
        if let Some(imported) = module.imports.get(step) {
            return self.resolve(user, scope, &[imported, rest].concat(), hops);
        }
        if module.items.contains(step) {
            return None;
        }
        let mut globbed =
            module.globs.iter().filter_map(|all| self.resolve(user, scope, all, hops));
        globbed.find(|source| {
            let source = &self.modules[source];
            source.items.contains(step) || source.imports.contains_key(step)
        })
    }

    /// The shortest circle through each module that is in one.
    pub fn circles(&self) -> Vec<String> {
        let mut circles = BTreeSet::new();
        for mut steps in self.uses.keys().filter_map(|start| self.circle_through(start)) {
            // The same circle is found from each of its modules.
            steps.sort_unstable();
            circles.insert(steps.join("; "));
        }
        circles.into_iter().collect()
    }

    fn circle_through(&self, start: &Segments) -> Option<Vec<&str>> {
        let mut seen = BTreeSet::new();
        let mut queue = VecDeque::from([(start, Vec::new())]);
        while let Some((module, steps)) = queue.pop_front() {
            for (used, example) in self.uses.get(module).into_iter().flatten() {
                let steps = [steps.as_slice(), &[example.as_str()]].concat();
                if used == start {
                    return Some(steps);
                }
                if seen.insert(used) {
                    queue.push_back((used, steps));
                }
            }
        }
        None
    }

    /// What goes against this order of the crate's top modules, which is given from the bottom.
    pub fn breaches(&self, layers: &[&str]) -> Vec<String> {
        let height = |module: &Segments| layers.iter().position(|layer| *layer == module[0]);
        let mut breaches = Vec::new();
        for layer in layers {
            if !self.modules.contains_key(&vec![layer.to_string()]) {
                breaches.push(format!("{layer} is no module"));
            }
        }
        for module in self.modules.keys().filter(|module| module.len() == 1) {
            if height(module).is_none() {
                breaches.push(format!("{} has no place in the order", module[0]));
                continue;
            }
            for (used, example) in self.uses.get(module).into_iter().flatten() {
                if height(used) > height(module) {
                    breaches.push(example.clone());
                }
            }
        }
        breaches
    }
}
