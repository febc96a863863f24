package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render/manifest"
)

// unit returns a unit of objects that are each written as a flow mapping.
func unit(t *testing.T, name string, kind manifest.UnitKind, tool manifest.Tool, objects ...string) *manifest.Unit {
	t.Helper()
	parsed, err := manifest.Parse(name+"/templates/all.yaml", []byte(strings.Join(objects, "\n---\n")))
	check(t, err)
	u := &manifest.Unit{Name: name, Kind: kind, Namespace: "shop", Objects: parsed, Tool: tool}
	if tool != "" {
		u.Environment, u.Release = "prod", "Release/"+name
	}
	return u
}

// releaseFindings lints units as one target, and returns each finding of the rule as "severity message".
func releaseFindings(t *testing.T, opts lint.Options, units ...*manifest.Unit) string {
	t.Helper()
	opts.Targets = []lint.Target{{Name: "prod", Units: units}}
	report, err := lint.Lint(t.Context(), nil, opts)
	check(t, err)
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, string(f.Severity)+" "+f.Message)
	}
	return strings.Join(lines, "\n")
}

func annotated(apiVersion, kind, name, annotations, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}", apiVersion, kind, name, annotations, rest)
}

func TestOwnershipConflict(t *testing.T) {
	opts := only("ownership-conflict")
	role, space := annotated("rbac.authorization.k8s.io/v1", "ClusterRole", "reader", "", ""), annotated("v1", "Namespace", "shop", "", "")
	hook := annotated("v1", "Secret", "s", "helm.sh/hook: pre-install", "")
	chart := func(name string, tool manifest.Tool, objects ...string) *manifest.Unit {
		return unit(t, name, manifest.Chart, tool, objects...)
	}
	elsewhere := chart("b", manifest.Helmfile, annotated("v1", "Secret", "s", "", ""))
	elsewhere.Namespace = "other"
	secondSource := chart("b", manifest.ArgoCD, role)
	secondSource.Release = "Release/a"
	const both = " ClusterRole/reader: both Release/a and Release/b make it, "
	const overwrite = "warning" + both + "so each overwrites the other's, and removing either may delete it"
	for _, test := range []struct {
		name  string
		units []*manifest.Unit
		want  string
	}{
		{"two Helm releases", []*manifest.Unit{chart("a", manifest.Helmfile, role), chart("b", manifest.Helmfile, role)},
			"error" + both + "and Helm refuses to install the second of them"},
		{"two HelmReleases", []*manifest.Unit{chart("a", manifest.Flux, role), chart("b", manifest.Flux, role)}, overwrite},
		{"two Applications", []*manifest.Unit{chart("a", manifest.ArgoCD, role), chart("b", manifest.ArgoCD, role)}, overwrite},
		{"two sources of one Application", []*manifest.Unit{chart("a", manifest.ArgoCD, role), secondSource}, ""},
		{"one namespace, declared alike", []*manifest.Unit{chart("a", manifest.ArgoCD, space), chart("b", manifest.ArgoCD, space)}, ""},
		{"two namespaces", []*manifest.Unit{chart("a", manifest.Helmfile, annotated("v1", "Secret", "s", "", "")), elsewhere}, ""},
		{"a hook and its namesake", []*manifest.Unit{chart("a", manifest.Helmfile, hook, annotated("v1", "Secret", "s", "", ""))}, ""},
		{"twice in a HelmRelease", []*manifest.Unit{chart("a", manifest.Flux, role, role)},
			"error ClusterRole/reader: the chart makes it twice, which Flux refuses"},
		{"twice in a Helm release", []*manifest.Unit{chart("a", manifest.Helmfile, role, role)},
			"error ClusterRole/reader: the chart makes it twice, and Helm 3 fails to install the second"},
		{"twice in an Application", []*manifest.Unit{chart("a", manifest.ArgoCD, role, role)},
			"warning ClusterRole/reader: it is made twice, and the one that is applied last replaces the other"},
	} {
		t.Run(test.name, func(t *testing.T) { equal(t, "the findings", releaseFindings(t, opts, test.units...), test.want) })
	}
}

func TestHookOrder(t *testing.T) {
	opts := only("hook-order")
	const pre, post, weight, wave = "helm.sh/hook: pre-install", "helm.sh/hook: post-install", ", helm.sh/hook-weight: ",
		"argocd.argoproj.io/sync-wave: "
	pods := func(reference string) string {
		return "spec: {template: {spec: {containers: [{name: a, envFrom: [{secretRef: {" + reference + "}}]}]}}}"
	}
	job := func(annotations string) string {
		return annotated("batch/v1", "Job", "migrate", annotations, pods("name: token"))
	}
	web := annotated("apps/v1", "Deployment", "web", "", pods("name: token"))
	beforeItsCRD := []string{
		annotated("example.com/v1", "Cache", "c", pre, ""),
		annotated("apiextensions.k8s.io/v1", "CustomResourceDefinition", "d", "", "spec: {group: example.com, names: {kind: Cache}}"),
	}
	secret := func(annotations string) string { return annotated("v1", "Secret", "token", annotations, "") }
	for _, test := range []struct {
		name    string
		tool    manifest.Tool
		objects []string
		want    string
	}{
		{"a hook before an ordinary object", manifest.Helmfile, []string{job(pre), secret("")},
			"Job/migrate: it is applied as a pre-install hook of weight 0 and needs Secret/token, which comes later, with the release's"},
		{"a lighter hook", manifest.Helmfile, []string{job(pre), secret(pre + weight + "'-1'")}, ""},
		{"one weight, and a later name", manifest.Helmfile, []string{job(pre), secret(pre)}, "later, as a pre-install hook of weight 0"},
		{"one wave, and a later name", manifest.ArgoCD, []string{job(pre), secret(pre)}, ""},
		{"a hook and an ordinary copy", manifest.Helmfile, []string{job(pre), secret(""), secret(pre + weight + "'-1'")}, ""},
		{"an optional reference", manifest.Helmfile,
			[]string{annotated("batch/v1", "Job", "migrate", pre, pods("name: token, optional: true")), secret("")}, ""},
		{"a hook after the install", manifest.Helmfile, []string{job(post), secret("")}, ""},
		{"a workload before a later hook, not waited for", manifest.Helmfile, []string{web, secret(post)}, ""},
		{"the same under Flux, which waits", manifest.Flux, []string{web, secret(post)},
			"Deployment/web: it is applied with the release's"},
		{"an upgrade hook", manifest.Helmfile, []string{job("helm.sh/hook: pre-upgrade"), secret("")}, ""},
		{"an upgrade hook under Argo CD", manifest.ArgoCD, []string{job("helm.sh/hook: pre-upgrade"), secret("")},
			"as a PreSync hook in wave 0"},
		{"a later wave", manifest.ArgoCD, []string{web, secret(wave + "'1'")},
			"in sync wave 0 and needs Secret/token, which comes later, in sync wave 1"},
		{"waves under Flux", manifest.Flux, []string{web, secret(wave + "'1'")}, ""},
		{"a Secret from a controller", manifest.ArgoCD,
			[]string{job(wave + "'-1'"), annotated("external-secrets.io/v1", "ExternalSecret", "e", "", "spec: {target: {name: token}}")},
			"needs Secret/token, from ExternalSecret/e,"},
		{"a resource before its CRD", manifest.Helmfile, beforeItsCRD, "needs CustomResourceDefinition/Cache.example.com,"},
		{"the same under Argo CD, which moves the CRD ahead", manifest.ArgoCD, beforeItsCRD, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := releaseFindings(t, opts, unit(t, "a", manifest.Chart, test.tool, test.objects...))
			if (got == "") != (test.want == "") || !strings.Contains(got, test.want) || strings.Contains(got, "error ") {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
	const upgrade, both = "helm.sh/hook: pre-upgrade", "helm.sh/hook: 'pre-install,pre-upgrade'"
	external := annotated("external-secrets.io/v1", "ExternalSecret", "token", "", "")
	for _, test := range []struct {
		name        string
		before, now []string
		want        string
	}{
		{"an upgrade hook that needs a new object", []string{web}, []string{web, job(upgrade), secret("")},
			"error Job/migrate: it is applied as a pre-upgrade hook"},
		{"a hook of both events", []string{web}, []string{web, job(both), secret("")},
			"error Job/migrate: it is applied as a pre-upgrade hook"},
		{"an install hook, which an upgrade does not run", []string{web}, []string{web, job(pre), secret("")},
			"warning Job/migrate: it is applied as a pre-install hook"},
		{"an install hook of a new release", []string{web}, []string{job(pre), secret("")},
			"error Job/migrate: it is applied as a pre-install hook"},
		{"a Secret that was made in another way", []string{web, secret("")}, []string{web, job(both), external},
			"warning Job/migrate: it is applied as a pre-install hook"},
	} {
		t.Run(test.name, func(t *testing.T) {
			opts := opts
			earlier := unit(t, "a", manifest.Chart, manifest.Helmfile, test.before...)
			opts.Since = &lint.Change{Targets: []lint.Target{{Name: "prod", Units: []*manifest.Unit{earlier}}}}
			got := releaseFindings(t, opts, unit(t, "a", manifest.Chart, manifest.Helmfile, test.now...))
			if !strings.HasPrefix(got, test.want) || strings.Contains(got, "\n") {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestReleaseSizeMattersOnlyToHelm(t *testing.T) {
	opts := only("release-too-large")
	for tool, want := range map[manifest.Tool]string{manifest.Flux: "error too large", manifest.ArgoCD: ""} {
		u := unit(t, "a", manifest.Chart, tool)
		u.Problems = []manifest.Problem{{Rule: manifest.ReleaseTooLarge, Message: "too large"}}
		equal(t, "the findings under "+string(tool), releaseFindings(t, opts, u), want)
	}
}
