# Label selectors. docs/policy-reference.md promises all that has no underscore.
package speclint.selectors

# matches is true if a LabelSelector selects what has the labels. An empty one selects all.
matches(selector, labels) if {
	object.subset(labels, object.get(selector, "matchLabels", {}))
	not _fails_expression(selector, labels)
}

_fails_expression(selector, labels) if {
	some expression in selector.matchExpressions
	not meets(expression, labels)
}

# meets is true if the labels meet one of the matchExpressions of a label or node selector.
meets(expression, labels) if {
	expression.operator == "In"
	labels[expression.key] in expression.values
} else if {
	expression.operator == "NotIn"
	not object.get(labels, expression.key, null) in expression.values
} else if {
	expression.operator == "Exists"
	labels[expression.key]
} else if {
	expression.operator == "DoesNotExist"
	not labels[expression.key]
} else if {
	expression.operator == "Gt"
	to_number(labels[expression.key]) > to_number(expression.values[0])
} else if {
	expression.operator == "Lt"
	to_number(labels[expression.key]) < to_number(expression.values[0])
}

# describe writes a LabelSelector as kubectl does.
describe(selector) := concat(",", array.concat(
	[sprintf("%s=%v", [key, value]) | some key, value in selector.matchLabels],
	[trim_suffix(sprintf("%s %s (%s)", [e.key, lower(e.operator), concat(",", object.get(e, "values", []))]), " ()") |
		some e in selector.matchExpressions
	],
))
