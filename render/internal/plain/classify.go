package plain

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// NotKubernetes is the reason for which YAML or JSON of another kind is skipped.
const NotKubernetes = "it holds no Kubernetes object"

// classify reads a file's objects, or says why it is not a manifest. A manifest that is broken is still a manifest.
func (f *file) classify(data []byte, limits manifest.Limits) {
	skip := func(reason string, unchecked bool) {
		f.skip = &manifest.Skip{Path: f.name, Reason: reason, Unchecked: unchecked}
	}
	// Most YAML and JSON is told from a manifest without parsing it.
	text := yamlfile.Text(data)
	if !strings.Contains(text, "apiVersion") && !strings.Contains(text, "kind") {
		skip(NotKubernetes, false)
		return
	}
	f.objects, f.problems = manifest.Read(f.name, text, limits)
	switch {
	case len(f.objects) == 0 && (len(f.problems) == 0 || !looksLikeManifest(text)):
		skip(NotKubernetes, false)
	case slices.ContainsFunc(f.objects, func(o *manifest.Object) bool { return group(o) == "speclint" }):
		skip("it is an inventory or other file of speclint's own", false)
	case len(f.objects) > 0 && !slices.ContainsFunc(f.objects, isForCluster):
		skip("it configures a tool, and is not applied to a cluster", false)
	case len(f.problems) > 0 && isTemplate(text, f.problems):
		skip("it is a template, but not part of a chart; render it, and pipe the result to speclint -", true)
	}
}

// manifestKeys match the top-level keys of an object, in YAML or JSON, with values such as Kubernetes has.
var manifestKeys = sync.OnceValue(func() []*regexp.Regexp {
	const start = `(?m)(^|^(--- )?\{[^{\n]*|^\s+")`
	return []*regexp.Regexp{
		regexp.MustCompile(start + `apiVersion"?: *["']?([a-z0-9.-]+/)?v\d`),
		regexp.MustCompile(start + `kind"?: *["']?[A-Z]`),
		regexp.MustCompile(start + `(metadata|spec)"?:`),
	}
})

// looksLikeManifest reports whether a file that gave no object was meant to. It must have two of an object's keys,
// since other tools' files have one.
func looksLikeManifest(text string) bool {
	// Sound JSON without an object at the top may well quote some further down.
	if json.Valid([]byte(text)) {
		var top map[string]json.RawMessage
		return json.Unmarshal([]byte(text), &top) == nil && top["metadata"] != nil && (top["kind"] != nil || top["apiVersion"] != nil)
	}
	// A search of a huge file would take longer than all the rest, and an object's keys are at its start or its end.
	const ends = 256 << 10
	if len(text) > 2*ends {
		text = text[:ends] + "\n" + text[len(text)-ends:]
	}
	found := 0
	for _, key := range manifestKeys() {
		if key.MatchString(text) {
			found++
		}
	}
	return found >= 2
}

// isForCluster tells objects from the files of tools that borrow their form.
func isForCluster(object *manifest.Object) bool {
	group := group(object)
	switch group {
	case "":
		return object.APIVersion != "builtin" && object.Kind != "Config"
	case "skaffold", "kind.x-k8s.io", "k3d.io", "eksctl.io", "kubeadm.k8s.io", "audit.k8s.io", "backstage.io", "kpt.dev",
		"kuttl.dev", "chainsaw.kyverno.io", "cli.kyverno.io", "test.gatekeeper.sh", "admission.k8s.io":
		return false
	}
	return group != "config.k8s.io" && !strings.HasSuffix(group, ".config.k8s.io")
}

// isTemplate reports whether a file fails to parse at the markup of a template engine.
func isTemplate(text string, problems []manifest.Problem) bool {
	markup := regexp.MustCompile(`^[^"'#]*(\{\{|\{%|<%|%\{|\{#)|^\s*\$\{.*\}\s*$|^[^"'#]*[{\[][^"'#]*\$\{`)
	return slices.ContainsFunc(problems, func(problem manifest.Problem) bool {
		number := 0
		for line := range strings.SplitSeq(text, "\n") {
			number++
			if number > problem.At.Line || problem.Rule != manifest.RenderFailed {
				break
			}
			const longest = 64 << 10
			isNear := number >= problem.At.Line-1
			if isNear && markup.MatchString(line[:min(len(line), longest)]) {
				return true
			}
		}
		return false
	})
}
