//! The names of C++ functions, from their symbols, and so the same in every compiler.

use cpp_demangle::DemangleOptions;
use sidepass_wire::Symbol;

/// The name of a C++ function or variable with its namespaces and classes, as in `std::vector<int,
/// std::allocator<int> >::size`. It has no parameters, and no template arguments of its own. Gives
/// `None` for a symbol that is not mangled.
pub fn qualified_name(symbol: &Symbol) -> Option<String> {
    // A compiler names its copies of a function by adding a dot and more.
    let mangled = symbol.name().split('.').next().filter(|name| name.starts_with("_Z"))?;
    let options = DemangleOptions::new().no_params().no_return_type();
    let full = cpp_demangle::Symbol::new(mangled).ok()?.demangle_with_options(&options).ok()?;
    let mut name = full.replace("(anonymous namespace)::", "");
    while let Some(start) = name.find("[abi:") {
        let end = name[start..].find(']').map_or(name.len(), |length| start + length + 1);
        name.replace_range(start..end, "");
    }
    Some(without_last_arguments(&name).trim_end().to_owned())
}

fn without_last_arguments(name: &str) -> &str {
    let mut depth = 0;
    for (index, letter) in name.char_indices().rev().take_while(|_| name.ends_with('>')) {
        depth += i32::from(letter == '>') - i32::from(letter == '<');
        if name[..index].ends_with("operator") && letter != '<'
            || name[..=index].ends_with("operator<=")
        {
            break;
        }
        if depth == 0 {
            return &name[..index];
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_qualified_and_short() {
        for (symbol, name) in [
            ("_ZN2ns5Shape4areaEv", Some("ns::Shape::area")),
            ("_ZNK2ns3BoxIiE3getEv.constprop.0", Some("ns::Box<int>::get")),
            ("_Z5twiceIiET_S0_", Some("twice")),
            ("_ZL6helperi", Some("helper")),
            ("_ZN12_GLOBAL__N_16hiddenEv", Some("hidden")),
            ("_Z4nameB5cxx11v", Some("name")),
            ("_ZN3BoxIiEptEv", Some("Box<int>::operator->")),
            ("_ZN3BoxIiErsEi", Some("Box<int>::operator>>")),
            ("_ZN1AD2Ev", Some("A::~A")),
            ("main", None),
        ] {
            assert_eq!(qualified_name(&Symbol::new(symbol)).as_deref(), name, "{symbol}");
        }
    }
}
