// Package workloadtest makes small objects for tests, and holds the examples of what the API server refuses.
package workloadtest

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// Parse reads YAML documents, in which REQUIRED and PREFERRED stand for the two long keys of an affinity.
func Parse(tb testing.TB, documents ...string) []*manifest.Object {
	tb.Helper()
	text := strings.NewReplacer(
		"REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution", "PREFERRED", "preferredDuringSchedulingIgnoredDuringExecution",
	).Replace(strings.Join(documents, "\n---\n"))
	objects, err := manifest.Parse("app.yaml", []byte("---\n"+text))
	if err != nil {
		tb.Fatal(err)
	}
	return objects
}

// Object returns an object named web, with the given fields over those of a minimal spec. Besides a kind, it takes "pod"
// and "container", for fields of that part of a Deployment.
func Object(tb testing.TB, kind, fields string) *manifest.Object {
	tb.Helper()
	path := manifest.Path{"spec"}
	switch kind {
	case "pod":
		kind, path = "Deployment", path.Field("template", "spec")
	case "container":
		kind, path = "Deployment", path.Field("template", "spec", "containers", "0")
	}
	const pods = "{selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, " +
		"image: app}]}}}"
	apiVersion, spec := "v1", "{}"
	switch kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet":
		apiVersion, spec = "apps/v1", pods
	case "Job":
		apiVersion, spec = "batch/v1", pods
	case "PodDisruptionBudget":
		apiVersion = "policy/v1"
	case "HorizontalPodAutoscaler":
		apiVersion = "autoscaling/v2"
	}
	return Overlay(tb, Parse(tb, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, spec: %s}", apiVersion, kind, spec))[0],
		path, fields)
}

// Overlay returns a copy of object in which the map at path has the given fields.
func Overlay(tb testing.TB, object *manifest.Object, path manifest.Path, fields string) *manifest.Object {
	tb.Helper()
	holder := Parse(tb, "{apiVersion: v1, kind: Fields, metadata: {name: fields}, fields: "+fields+"}")[0]
	for key, value := range yamlfile.Fields(holder.Lookup("fields")) {
		object = object.With(path.Field(key.Value), value)
	}
	return object
}

// An Example is an object with one fault, or with none if Path is empty.
type Example struct {
	Name   string
	Object *manifest.Object
	// Path is how the faulty field's path ends, and Message a part of what is said about it.
	Path, Message string
}

//go:embed invalid.txt
var examples string

// Examples returns objects that the API server refuses, and near misses that it takes.
func Examples(tb testing.TB) []Example {
	tb.Helper()
	var all []Example
	for line := range strings.Lines(examples) {
		if !strings.HasPrefix(line, "#") {
			parts := append(strings.Split(strings.TrimSpace(line), " | "), "", "")
			all = append(all, Example{parts[0] + " " + parts[1], Object(tb, parts[0], parts[1]), parts[2], parts[3]})
		}
	}
	return all
}
