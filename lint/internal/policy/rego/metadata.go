package rego

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
)

// annotate takes the METADATA of the rule's package.
func annotate(r *catalog.Rule, annotations []*ast.Annotations) error {
	for _, a := range annotations {
		if a.Scope != "package" {
			continue
		}
		r.Title, r.Description = a.Title, strings.TrimSpace(a.Description)
		if err := decodeCustom(r, a.Custom); err != nil {
			return fault.ErrorAt(SpanOf(a.Location), "METADATA: %w", err)
		}
	}
	return nil
}

// customKeys are those of catalog.Custom that a user's rule may have.
var customKeys = []string{"category", "severity", "kinds", "api-versions", "parameters", "precision", "security-severity"}

// decodeCustom passes over other keys, since other tools keep theirs under custom too, but refuses a near miss.
func decodeCustom(r *catalog.Rule, custom map[string]any) error {
	ours := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(custom)) {
		if slices.Contains(customKeys, key) {
			ours[key] = custom[key]
		} else if nearest, ok := suggest.Nearest(key, customKeys); ok {
			return fmt.Errorf("custom has no key %q; did you mean %s?", key, nearest)
		}
	}
	var node yaml.Node
	err := errors.Join(node.Encode(ours), node.Decode(&r.Custom))
	if mistyped, ok := errors.AsType[*yaml.TypeError](err); ok {
		_, cause, _ := strings.Cut(mistyped.Errors[0], ": ") // its line is one of the copy
		return fmt.Errorf("under custom, %s", cmp.Or(cause, mistyped.Errors[0]))
	}
	return cmp.Or(err, policy.CheckKinds(r.Kinds))
}
