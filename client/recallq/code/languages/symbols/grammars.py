"""What each language's syntax tree calls its definitions. Another language needs only an entry here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import tree_sitter_c
import tree_sitter_c_sharp
import tree_sitter_cpp
import tree_sitter_java
import tree_sitter_rust


@dataclass(frozen=True, slots=True)
class Grammar:
    endings: tuple[str, ...]
    language: Callable[[], object]
    kinds: Mapping[str, str]
    """The kind of symbol that each type of node defines. A `function` of a type becomes a `method`."""
    calls: tuple[str, ...]
    """The types of node that call something. They are not followed, and count as unresolved."""
    needs_field: Mapping[str, str] = field(default_factory=dict)
    """Types of node that define nothing without this field, such as C's `struct point` without a body."""
    needs_modifiers: Mapping[str, set[str]] = field(default_factory=dict)
    """The same for modifiers, which tell a constant from a variable."""
    extensions: tuple[str, ...] = ()
    """Types of node that add members to the type in their `type` field."""


_C_KINDS = {
    "function_definition": "function",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "type",
    "type_definition": "type",
    "preproc_def": "constant",
    "preproc_function_def": "macro",
}
_C_FIELDS = {"struct_specifier": "body", "union_specifier": "body", "enum_specifier": "body", "preproc_def": "value"}

GRAMMARS = (
    Grammar(
        (".java",),
        tree_sitter_java.language,
        {
            "class_declaration": "class",
            "record_declaration": "class",
            "enum_declaration": "type",
            "interface_declaration": "interface",
            "annotation_type_declaration": "interface",
            "method_declaration": "function",
            "constructor_declaration": "function",
            "compact_constructor_declaration": "function",
            "field_declaration": "constant",
            "constant_declaration": "constant",
        },
        calls=("method_invocation", "object_creation_expression"),
        needs_modifiers={"field_declaration": {"static", "final"}},
    ),
    Grammar(
        (".rs",),
        tree_sitter_rust.language,
        {
            "struct_item": "struct",
            "union_item": "struct",
            "enum_item": "type",
            "type_item": "type",
            "trait_item": "interface",
            "function_item": "function",
            "function_signature_item": "function",
            "const_item": "constant",
            "static_item": "constant",
            "macro_definition": "macro",
        },
        calls=("call_expression", "macro_invocation"),
        extensions=("impl_item",),
    ),
    Grammar(
        (".cs",),
        tree_sitter_c_sharp.language,
        {
            "class_declaration": "class",
            "record_declaration": "class",
            "struct_declaration": "struct",
            "enum_declaration": "type",
            "delegate_declaration": "type",
            "interface_declaration": "interface",
            "method_declaration": "function",
            "constructor_declaration": "function",
            "destructor_declaration": "function",
            "operator_declaration": "function",
            "local_function_statement": "function",
            "property_declaration": "property",
            "field_declaration": "constant",
        },
        calls=("invocation_expression", "object_creation_expression"),
        needs_modifiers={"field_declaration": {"const"}},
    ),
    Grammar((".c",), tree_sitter_c.language, _C_KINDS, calls=("call_expression",), needs_field=_C_FIELDS),
    Grammar(
        # A `.h` may be either language, and the C++ grammar reads nearly all of C.
        (".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"),
        tree_sitter_cpp.language,
        _C_KINDS | {"class_specifier": "class", "alias_declaration": "type", "declaration": "constant"},
        calls=("call_expression", "new_expression"),
        needs_field=_C_FIELDS | {"class_specifier": "body"},
        needs_modifiers={"declaration": {"constexpr"}},
    ),
)
