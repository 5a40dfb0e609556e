//! What a screen reader gets over AT-SPI, and what it can do there.

use std::fmt;

use serde::{Serialize, de::DeserializeOwned};
use zbus::{
    blocking::{Connection, connection::Builder},
    zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type},
};

use super::session::wait_for;

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";

pub struct ScreenReader {
    root: Node,
}

impl ScreenReader {
    pub fn connect(session_bus: &str) -> Self {
        let connect = |address: &str| Builder::address(address).unwrap().build().unwrap();
        let session = connect(session_bus);
        let ask =
            || session.call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &());
        let address: String = wait_for("the accessibility bus", || ask().ok()).body().deserialize().unwrap();
        let (owner, path) = ("org.a11y.atspi.Registry".into(), "/org/a11y/atspi/accessible/root".try_into().unwrap());
        Self { root: Node { bus: connect(&address), owner, path, name: String::new() } }
    }

    /// Everything in a program's windows.
    pub fn nodes(&self, program: &str) -> Vec<Node> {
        let mut nodes = self.root.children();
        nodes.retain(|node| node.name == program);
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            nodes.extend(node.children());
            next += 1;
        }
        nodes
    }

    /// The first of Polysign's whose name holds some text.
    pub fn find(&self, text: &str) -> Option<Node> {
        self.nodes("polysign").into_iter().find(|node| node.name.contains(text))
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Node {
        wait_for(text, || self.find(text))
    }
}

pub struct Node {
    pub name: String,
    bus: Connection,
    owner: String,
    path: OwnedObjectPath,
}

impl Node {
    /// `None` if the node has gone.
    fn call<T: DeserializeOwned + Type>(
        &self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        let reply = self.bus.call_method(Some(&*self.owner), &self.path, Some(interface), method, arguments);
        reply.ok()?.body().deserialize().ok()
    }

    fn property(&self, interface: &str, name: &str) -> Option<OwnedValue> {
        self.call("org.freedesktop.DBus.Properties", "Get", &(interface, name))
    }

    fn children(&self) -> Vec<Self> {
        let named = |(owner, path)| {
            let node = Self { name: String::new(), bus: self.bus.clone(), owner, path };
            Some(Self { name: node.property(ACCESSIBLE, "Name")?.try_into().ok()?, ..node })
        };
        let children: Option<Vec<(String, OwnedObjectPath)>> = self.call(ACCESSIBLE, "GetChildren", &());
        children.into_iter().flatten().filter_map(named).collect()
    }

    /// By its number in `AtspiStateType`.
    fn has_state(&self, state: u32) -> bool {
        self.call::<Vec<u32>>(ACCESSIBLE, "GetState", &()).is_some_and(|states| states[0] & (1 << state) != 0)
    }

    pub fn is_editable(&self) -> bool {
        self.has_state(7)
    }

    pub fn is_focusable(&self) -> bool {
        self.has_state(11)
    }

    pub fn has_focus(&self) -> bool {
        self.has_state(12)
    }

    pub fn is_showing(&self) -> bool {
        self.has_state(25)
    }

    pub fn text(&self) -> String {
        self.call("org.a11y.atspi.Text", "GetText", &(0, -1)).unwrap()
    }

    pub fn set_text(&self, text: &str) {
        assert_eq!(self.call("org.a11y.atspi.EditableText", "SetTextContents", &(text,)), Some(true));
    }

    /// A dialog may close before it answers.
    pub fn activate(&self) {
        assert_ne!(self.call("org.a11y.atspi.Action", "DoAction", &(0,)), Some(false));
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} (role {:?})", self.name, self.call::<u32>(ACCESSIBLE, "GetRole", &()))
    }
}
