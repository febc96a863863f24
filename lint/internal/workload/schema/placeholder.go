package schema

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// placeholderPattern matches what envsubst, Flux, kustomize's vars, a templating tool or a reader is meant to fill in.
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]+\}+|\$\([A-Za-z_][\w.]*\)|\$[A-Z_]\w*|\{\{.*?\}\}|<[A-Za-z][^<>]*>`)
})

// HasPlaceholder reports whether text has a part, such as ${VAR}, that is only known at deployment.
func HasPlaceholder(text string) bool {
	const longest = 256 // anything longer is a script or a file, and no name or number
	return len(text) <= longest && TextHasPlaceholder(text)
}

// TextHasPlaceholder is HasPlaceholder for a text of any length.
func TextHasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "${<") && placeholderPattern().MatchString(text)
}

// standsForBytes reports whether a string that is not base64 is replaced before it is applied: it has a placeholder, or
// is a value of SOPS, vals or a vault's plugin.
func standsForBytes(text string) bool {
	return TextHasPlaceholder(text) || slices.ContainsFunc([]string{"ENC[", "ref+", "secretref+", "vault:"}, func(prefix string) bool {
		return strings.HasPrefix(text, prefix)
	})
}

// Symbol spells each placeholder in a label in the characters that labels allow, so that selectors can be built from
// it, and match where the placeholders are the same.
func Symbol(label string) string {
	if !HasPlaceholder(label) {
		return label
	}
	return placeholderPattern().ReplaceAllStringFunc(label, func(placeholder string) string {
		return strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
				return r
			}
			return -1
		}, "x"+placeholder)
	})
}
