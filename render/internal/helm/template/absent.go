package template

import (
	"slices"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// refuseBlankFromAbsent stops a template that prints nothing for a value which a dependency that is not at hand may well have a
// default for. Its object would lack a name or a port that it really has, and so be reported for a fault that is not there.
func (r *run) refuseBlankFromAbsent(v trace.Value, text string) {
	if len(r.absent) == 0 || text != "" && text != noValue && text != `""` {
		return
	}
	key, ok := r.Key(v)
	if !ok {
		return
	}
	holdsKey := func(section []string) bool {
		return len(key) > len(section) && slices.Equal(key[:len(section)], section)
	}
	if slices.ContainsFunc(r.absent, holdsKey) && !isSet(r.rootValues, key) {
		panic(&Error{Cause: Blank, Message: "a value of an absent dependency is not set", Key: key})
	}
}

func isSet(values map[string]any, key []string) bool {
	for _, step := range key[:len(key)-1] {
		below, isMap := asMap(values[step])
		if !isMap {
			return values[step] != nil // a list, which the parent must have given
		}
		values = below
	}
	_, found := values[key[len(key)-1]]
	return found
}
