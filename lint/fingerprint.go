package lint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// setFingerprints gives each entry a fingerprint that no other has. Baselines store them, so what goes into one must
// never change. It holds no line, count or, where a field will do, wording.
func (l *linter) setFingerprints(entries []*entry) {
	seen := map[[3]string]int{}
	// Entries that are otherwise alike are numbered in an order that moving them does not change.
	byMessage := func(a, b *entry) int { return cmp.Compare(a.Message, b.Message) }
	for _, e := range slices.SortedStableFunc(slices.Values(entries), byMessage) {
		e.source = path.Join(l.Prefix, e.sourceName())
		identity := e.identity()
		key := [3]string{e.Target, e.source, identity}
		e.ordinal = seen[key]
		seen[key]++
		e.Fingerprint = fingerprint(e.Target, e.source, identity, e.ordinal)
	}
}

func fingerprint(target, source, identity string, ordinal int) string {
	sum := sha256.Sum256([]byte(target + "\x00" + source + "\x00" + identity + "\x00" + strconv.Itoa(ordinal)))
	return hex.EncodeToString(sum[:16])
}

// sourceName returns the chart or kustomization that the entry is from, or else its file: how plain manifests are
// gathered into units depends on the paths that are linted.
func (e *entry) sourceName() string {
	if e.unit != nil && e.unit.Kind != manifest.Manifests {
		return e.unit.Name
	}
	return e.plainFile()
}

// plainFile returns the file that the entry's object, or else its cause, is written in.
func (e *entry) plainFile() string {
	switch {
	case e.fault.Object != nil:
		return e.fault.Object.File
	case len(e.fault.Causes) > 0 && e.fault.Causes[0].Object == nil:
		return e.fault.Causes[0].At.File
	}
	return e.File
}

// identity tells an entry from the others of its unit.
func (e *entry) identity() string {
	parts := []string{e.Rule}
	if object := e.fault.Object; object != nil {
		parts = append(parts, object.Kind, object.Namespace, object.Name)
	}
	return strings.Join(parts, "\x00") + e.identityDetail()
}

// identityDetail is the end of the identity: what tells the entry from the others of its rule and object.
func (e *entry) identityDetail() string {
	parts := []string{""}
	switch causes := e.fault.Causes; {
	case e.fault.simulated != nil:
		parts = append(parts, string(e.fault.simulated.Scenario))
	case policy.NamesField(e.fault.Fault):
		parts = append(parts, byName(causes[0].Object.Node(), causes[0].Path)...)
	default:
		// A message may quote a line number.
		parts = append(parts, strings.Join(strings.FieldsFunc(cmp.Or(e.fault.formerMessage, e.fault.Message), unicode.IsDigit), ""))
	}
	return strings.Join(parts, "\x00")
}

// byName returns path with the name of each list item that has one in place of its index, which changes when a
// container is put before it.
func byName(node *yaml.Node, path manifest.Path) []string {
	named := slices.Clone(path)
	for i, key := range path {
		inList := node != nil && node.Kind == yaml.SequenceNode
		node = yamlfile.Lookup(node, key)
		if inList {
			if name := yamlfile.Lookup(node, "name"); name != nil {
				named[i] = name.Value
			}
		}
	}
	return named
}
