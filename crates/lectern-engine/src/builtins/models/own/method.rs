//! An object's methods: how to call them, and what their code names and changes.

use std::rc::Rc;

use lectern_syntax::Span;
use lectern_syntax::node::{Callee, Home, Node, NodeKind, Routine, RoutineKind, Step, StepKind, Tree, Variable};
use rhai::FnPtr;

use crate::builtins::Arguments;
use crate::runtime::Referent;
use crate::session::Session;
use crate::value::{self, Instance, IntoValue, Value};
use crate::{Result, bail};

/// The methods that change a list, a map, an array or a model.
const CHANGING: &str = "append clear extend fit fit_transform insert pad partial_fit pop push remove retain reverse set \
    set_params shift sort truncate";

pub(super) struct Method {
    pub name: String,
    pub function: FnPtr,
}

/// A variable from outside a method, which the method names.
pub(super) struct Outside {
    pub name: String,
    pub value: Value,
    pub is_top_level: bool,
    pub is_changed: bool,
}

impl Method {
    pub fn of(object: &Instance, name: &str) -> Option<Self> {
        Some(Self { name: name.to_owned(), function: object.field(name)?.ok()?.try_cast()? })
    }

    pub fn all(object: &Instance) -> Vec<Self> {
        object.names(true).iter().filter_map(|name| Self::of(object, name)).collect()
    }

    /// Whether it can be given so many arguments. Of a built-in, only the call can tell.
    pub fn takes(&self, count: usize) -> bool {
        match Referent::of(&self.function) {
            Some(Referent::Routine(code)) => code.routine.takes(count + self.function.curry().len() - 1),
            _ => true,
        }
    }

    pub fn parameters(&self) -> Vec<String> {
        let Some(Referent::Routine(code)) = Referent::of(&self.function) else { return Vec::new() };
        code.parameter_names().cloned().collect()
    }

    /// `usual` are the parameters that it should have, for the repair.
    pub fn call(&self, object: &Rc<Instance>, mut arguments: Arguments, usual: &str) -> Result<Value> {
        let name = &self.name;
        if !self.takes(arguments.count()) || self.parameters().first().is_some_and(|first| first == "self") {
            bail!("a model's `{name}` is given ({usual}), but this one takes ({})", self.parameters().join(", ");
                "write `{name}: |{usual}| …`. The object is `this`, and settings are its fields");
        }
        let mut object = object.clone().into_value();
        let this = matches!(Referent::of(&self.function), Some(Referent::Routine(_))).then_some((&mut object, false));
        value::plain(Session::current()?.call_pointer(&self.function, this, &mut arguments)?)
    }

    /// The name and parameters of the `fn` in which it is written, which stands for Python's class.
    pub fn maker(&self) -> Option<(String, Vec<String>)> {
        let Referent::Routine(code) = Referent::of(&self.function)? else { return None };
        let (tree, own) = (&code.unit.tree, code.routine.span);
        let encloses = |span: Span| span.start <= own.start && own.end <= span.end;
        tree.routines.iter().find_map(|outer| match outer.kind {
            RoutineKind::Fn { name, .. } if outer.body.iter().any(|statement| encloses(statement.node.span)) => {
                let parameters = outer.parameters.iter().map(|parameter| tree.names[parameter.variable.name].clone());
                Some((tree.names[name].clone(), parameters.collect()))
            }
            _ => None,
        })
    }

    /// The fields of `this` that it changes.
    pub fn changed_fields(&self) -> Vec<String> {
        let Some(Referent::Routine(code)) = Referent::of(&self.function) else { return Vec::new() };
        let tree = &code.unit.tree;
        let field = |(root, steps): (&Node, &[Step])| match (&root.kind, &steps.first()?.kind) {
            (NodeKind::This, &StepKind::Property(name)) => Some(tree.names[name].clone()),
            _ => None,
        };
        changed_places(tree, &nodes(tree, &code.routine)).into_iter().map(Node::path).filter_map(field).collect()
    }

    pub fn outside_variables(&self) -> Vec<Outside> {
        let Some(Referent::Routine(code)) = Referent::of(&self.function) else { return Vec::new() };
        let (tree, captures) = (&code.unit.tree, &code.routine.captures);
        let nodes = nodes(tree, &code.routine);
        let changed: Vec<_> =
            changed_places(tree, &nodes).iter().filter_map(|place| place.path().0.variable()).collect();
        let outside = |variable: Variable| {
            let cell = match local(variable) {
                Some(id) => &code.captured[captures.iter().position(|&captured| local(captured) == Some(id))?].0,
                None => &code.unit.symbols[variable.name].variable,
            };
            // A bare list or map is of no interest, and would be costly to copy.
            let value = cell.try_borrow().ok().filter(|value| !value.is_array() && !value.is_map());
            Some(Outside {
                name: tree.names[variable.name].clone(),
                value: value.map(|value| value.clone()).unwrap_or_default(),
                is_top_level: local(variable).is_none(),
                is_changed: changed.iter().any(|&other| (other.name, local(other)) == (variable.name, local(variable))),
            })
        };
        let named = |node: &Node| match &node.kind {
            NodeKind::Call(call) => {
                if let Callee::Function { name, .. } = call.callee {
                    Some(name)
                } else {
                    None
                }
            }
            _ => node.variable(),
        };
        nodes.iter().filter_map(|node| outside(named(node)?)).collect()
    }
}

fn local(variable: Variable) -> Option<usize> {
    match variable.home {
        Home::Local { id, .. } | Home::Captured { id, .. } => Some(id),
        _ => None,
    }
}

/// Every node of a routine, and of the closures inside it.
fn nodes<'t>(tree: &'t Tree, routine: &'t Routine) -> Vec<&'t Node> {
    let (mut found, mut waiting) = (Vec::new(), vec![routine]);
    while let Some(routine) = waiting.pop() {
        for statement in &routine.body {
            statement.node.visit(&mut |node| {
                if let NodeKind::Closure(inner) = node.kind {
                    waiting.push(&tree.routines[inner]);
                }
                found.push(node);
            });
        }
    }
    found
}

fn changed_places<'t>(tree: &Tree, nodes: &[&'t Node]) -> Vec<&'t Node> {
    let changes = |name: usize| CHANGING.split_whitespace().any(|known| known == tree.names[name]);
    let places = |node: &&'t Node| match &node.kind {
        NodeKind::Assign(assignment) => assignment.target.places(),
        NodeKind::Call(call) => match call.callee {
            Callee::Method { name, .. } if changes(name) => vec![&call.positional[0]],
            Callee::Function { name, .. } if matches!(&*tree.names[name.name], "push" | "extend" | "fit") => {
                call.positional.iter().take(1).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    nodes.iter().flat_map(places).map(|place| &**place).collect()
}
