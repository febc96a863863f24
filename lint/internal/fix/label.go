package fix

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/suggest"
)

// labelsInUse has the values that each label takes, on nodes or on pods.
type labelsInUse map[string]map[string]bool

func (in labelsInUse) add(labels map[string]string) {
	for key, value := range labels {
		if in[key] == nil {
			in[key] = map[string]bool{}
		}
		in[key][value] = true
	}
}

func (p *problem) nodeLabels() labelsInUse {
	in := labelsInUse{}
	for shape := range p.shapes() {
		in.add(shape.Labels)
	}
	return in
}

func (p *problem) podLabels() labelsInUse {
	in := labelsInUse{}
	for _, w := range p.current.run.Set.Workloads {
		if w.Pod != nil {
			in.add(w.Pod.Labels)
		}
	}
	for _, pod := range p.current.run.Cluster.Pods {
		in.add(pod.Labels)
	}
	return in
}

// A guess is a label that is in use, and may be the one that was meant.
type guess struct {
	key, value string
	// typo is set if the label that was written is surely a typo for this one.
	typo bool
}

func (g guess) propose(e edit, format string, args ...any) candidate {
	if g.typo {
		return propose(corrects, e, format, args...).automaticIf(true)
	}
	return propose(loosens, e, format, args...)
}

// meantKey returns the key in use that a key which is not was probably meant to be.
func (in labelsInUse) meantKey(key string) (string, bool) {
	if in[key] != nil {
		return "", false
	}
	keys := slices.Sorted(maps.Keys(in))
	// The prefix is what people get wrong, and what Kubernetes has changed: zone, or beta.kubernetes.io/arch.
	for _, other := range keys {
		if strings.EqualFold(lastPart(other), lastPart(key)) {
			return other, true
		}
	}
	// A long prefix would make any two of its keys look alike.
	nearest, ok := suggest.Nearest(key, keys)
	if _, alike := suggest.Nearest(lastPart(key), []string{lastPart(nearest)}); ok && alike {
		return nearest, true
	}
	return "", false
}

func lastPart(key string) string { return key[strings.LastIndex(key, "/")+1:] }

// meant returns the labels in use that one which is not may have been meant to be, the likeliest first.
func (in labelsInUse) meant(key, value string) []guess {
	if in[key][value] {
		return nil
	}
	if other, ok := in.meantKey(key); ok {
		if in[other][value] {
			return []guess{{other, value, true}}
		}
		key = other
	}
	values := slices.Sorted(maps.Keys(in[key]))
	if nearest, ok := suggest.Nearest(value, values); ok {
		_, rival := suggest.Nearest(value, slices.DeleteFunc(values, func(v string) bool { return v == nearest }))
		return []guess{{key, nearest, !rival && isTypo(key, value, nearest)}}
	}
	if len(values) == 1 {
		return []guess{{key, values[0], false}}
	}
	var guesses []guess
	for _, other := range slices.Sorted(maps.Keys(in)) {
		if in[other][value] && in[key] == nil && value != "true" {
			guesses = append(guesses, guess{other, value, false})
		}
	}
	return guesses[:min(len(guesses), 2)]
}

// isTypo tells a misspelling from a different thing with a like name: arm64 and amd64, or v100 and a100.
func isTypo(key, written, meant string) bool {
	switch {
	case strings.EqualFold(written, meant):
		return true
	case key == corev1.LabelTopologyZone, key == corev1.LabelHostname:
		return false
	}
	return !strings.ContainsFunc(written+meant, unicode.IsDigit) && (len(meant) > 3 || sameLetters(written, meant))
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// relabel proposes the labels that an entry of a map, such as a node selector, may have been meant to be.
func relabel(entry field, value string, in labelsInUse) []candidate {
	var candidates []candidate
	for _, g := range in.meant(entry.name(), value) {
		e := entry.parent().child(g.key).set(g.value)
		if g.key != entry.name() {
			e = inOrder(e, entry.remove())
		}
		candidates = append(candidates, g.propose(e, "select %s: %s in place of %s: %s", g.key, g.value, entry.name(), value))
	}
	return candidates
}

// rekey proposes the node label that the topologyKey of a term or a spread was meant to be.
func (p *problem) rekey(term field, key string) []candidate {
	meant, ok := p.nodeLabels().meantKey(key)
	if !ok {
		return nil
	}
	return []candidate{propose(corrects, term.child("topologyKey").set(meant),
		"use topologyKey: %s in place of %s", meant, key).automaticIf(true)}
}
