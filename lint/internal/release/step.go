package release

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/render/manifest"
)

// The annotations by which Helm and Argo CD order a release.
const (
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

// A phase is a part of an install, an upgrade or a sync.
type phase int

const (
	before phase = iota // pre-install, pre-upgrade or PreSync
	ordinary
	after // post-install, post-upgrade or PostSync
)

// A step is when a tool applies an object.
type step struct {
	phase phase
	// weight is the hook's weight, or the sync wave.
	weight int
	// hook is the event that makes the object a hook, such as pre-install. key is the annotation that decides the step.
	hook, key string
}

// A schedule is one way in which a release is applied.
type schedule interface {
	// stepOf returns when an object is applied, or false if it is not.
	stepOf(object *manifest.Object) (step, bool)
	// blocks reports whether the tool waits for user to succeed before it makes needed.
	blocks(user, needed scheduled) bool
	describe(s step) string
}

// A scheduled object is one with its step.
type scheduled struct {
	*manifest.Object
	step
}

func listIn(object *manifest.Object, key string) []string {
	return strings.FieldsFunc(annotation(object, key), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func numberIn(object *manifest.Object, key string) (int, bool) {
	n, err := strconv.Atoi(annotation(object, key))
	return n, err == nil
}

// helmSchedule is helm install or helm upgrade, as pkg/action's install.go, upgrade.go and hooks.go run them.
type helmSchedule struct {
	// event is install or upgrade.
	event string
	// waits is set where the release's workloads must be ready before the later hooks run, as under Flux.
	waits bool
}

func (h helmSchedule) stepOf(object *manifest.Object) (step, bool) {
	events := listIn(object, helmHook)
	weight, _ := numberIn(object, helmWeight)
	has := func(event string) bool {
		return slices.ContainsFunc(events, func(written string) bool { return strings.EqualFold(written, event) })
	}
	switch pre, post := "pre-"+h.event, "post-"+h.event; {
	case len(events) == 0:
		return step{phase: ordinary}, true
	case has(pre):
		return step{phase: before, weight: weight, hook: pre, key: helmHook}, true
	case has(post):
		return step{phase: after, weight: weight, hook: post, key: helmHook}, true
	}
	return step{}, false
}

func (h helmSchedule) blocks(user, needed scheduled) bool {
	if user.phase == ordinary {
		return h.waits && needed.phase == after && runsUntilReady(user.Kind)
	}
	// Hooks run one at a time, by weight and then by name, and Helm waits only for a Job or a Pod. Of two with one name,
	// the Job or Pod comes last. Any other object blocks only by being refused, for want of a namespace or a CRD.
	order := cmp.Or(cmp.Compare(user.phase, needed.phase), cmp.Compare(user.weight, needed.weight), cmp.Compare(user.Name, needed.Name))
	return order < 0 && (user.Kind == "Job" || user.Kind == "Pod" || holdsOthers(needed.Kind))
}

func (helmSchedule) describe(s step) string {
	if s.hook == "" {
		return "with the release's ordinary objects"
	}
	return fmt.Sprintf("as a %s hook of weight %d", s.hook, s.weight)
}

// argoSchedule is a sync by Argo CD, whose engine applies the phases in order, and each wave once the one before is healthy.
type argoSchedule struct{}

func (argoSchedule) stepOf(object *manifest.Object) (step, bool) {
	s := step{phase: ordinary, key: argoWave}
	var hasWave bool
	s.weight, hasWave = numberIn(object, argoWave)
	if !hasWave {
		s.weight, _ = numberIn(object, helmWeight)
	}
	// Argo CD reads an object's Helm hooks only if it has none of its own.
	key := argoHook
	if annotation(object, key) == "" {
		key = helmHook
	}
	hooks := listIn(object, key)
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(hooks, func(hook string) bool { return slices.Contains(names, hook) })
	}
	switch {
	case len(hooks) == 0, hasAny("crd-install"):
	case hasAny("Skip"):
		return s, false
	case hasAny("PreSync", "pre-install", "pre-upgrade"):
		s.phase, s.hook, s.key = before, "PreSync", key
	case hasAny("Sync"):
		s.hook = "Sync"
	case hasAny("PostSync", "post-install", "post-upgrade"):
		s.phase, s.hook, s.key = after, "PostSync", key
	default:
		return s, false
	}
	return s, true
}

func (argoSchedule) blocks(user, needed scheduled) bool {
	order := cmp.Or(cmp.Compare(user.phase, needed.phase), cmp.Compare(user.weight, needed.weight))
	// The engine moves a Namespace or a CRD ahead of the first object that needs it.
	return order < 0 && (user.Kind == "Job" || runsUntilReady(user.Kind)) && !holdsOthers(needed.Kind)
}

func (argoSchedule) describe(s step) string {
	if s.hook == "" {
		return fmt.Sprintf("in sync wave %d", s.weight)
	}
	return fmt.Sprintf("as a %s hook in wave %d", s.hook, s.weight)
}

// runsUntilReady reports whether a tool that waits does so until the pods of a kind run.
func runsUntilReady(kind string) bool {
	return slices.Contains([]string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Rollout"}, kind)
}

// holdsOthers reports whether other objects cannot even be created without one of a kind.
func holdsOthers(kind string) bool { return kind == "Namespace" || kind == crd.Kind }
