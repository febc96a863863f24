package render_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/render"
)

var argoCD = flag.String("argo-cd", "", "a checkout of argoproj/argo-cd, for TestPublicArgoCD")

// TestPublicArgoCD deploys the sample directories of Argo CD's own tests, and looks for the results that those tests expect.
func TestPublicArgoCD(t *testing.T) {
	if *argoCD == "" {
		t.Skip("needs -argo-cd")
	}
	const samples, image = "reposerver/repository/testdata/", "argocd-e2e-container:"
	filtered := func(key, pattern string) string {
		return fmt.Sprintf("path: %sapp-include-exclude, directory: {recurse: true, %s: %q}", samples, key, pattern)
	}
	redis := func(settings string) string { return "path: util/helm/testdata/redis, helm: {" + settings + "}" }
	for _, row := range []struct {
		app, source string
		// objects is how many there are, or -1 for any number. Each of texts is in the JSON of one of them.
		objects int
		texts   []string
	}{
		{"a", "path: " + samples + "recurse, directory: {recurse: true}", 2, nil},
		{"a", "path: " + samples + "concatenated", 3, nil},
		{"a", filtered("include", "subdir/deploymentSub.yaml"), 1, []string{`"nginx-deployment-sub"`}},
		{"a", filtered("include", "*.yaml"), 2, nil},
		{"a", filtered("include", "**/*.yaml"), 1, []string{`"nginx-deployment-sub"`}},
		{"a", filtered("include", "nothing.yaml"), 0, nil},
		{"a", filtered("exclude", "subdir/deploymentSub.yaml"), 1, []string{`"nginx-deployment"`}},
		{"a", filtered("exclude", "*.yaml"), 0, nil},
		{"a", "path: " + samples + "app-parameters/single-global", -1, []string{image + "0.2"}},
		{"a", "path: " + samples + "app-parameters/single-global-helm", -1, []string{image + "0.2"}},
		{"testapp", "path: " + samples + "app-parameters/single-app-only", -1, []string{image + "0.3"}},
		{"testapp2", "path: " + samples + "app-parameters/single-app-only", -1, []string{image + "0.1"}},
		{"test", redis("valueFiles: [values-production.yaml], valuesObject: {cluster: {slaveCount: 2}}"), -1,
			[]string{`"test-redis-slave"`, `"replicas":2`}},
		{"production", redis("valueFiles: [values-$ARGOCD_APP_NAME.yaml]"), -1, []string{`"production-redis-slave"`, `"replicas":3`}},
		{"test", redis("values: 'cluster: {slaveCount: 10}', valuesObject: {cluster: {slaveCount: 2}}"), -1, []string{`"replicas":2`}},
		{"argo-cd-tests", `path: util/kustomize/testdata/kustomization_yaml, kustomize: {namePrefix: p-, nameSuffix: -s, namespace: n1,
			images: ["nginx:1.15.5"], commonLabels: {part-of: "${ARGOCD_APP_NAME}"},
			replicas: [{name: nginx-deployment, count: 2}, {name: web, count: "4"}]}`, 2,
			[]string{`"p-web-s"`, `"namespace":"n1"`, `"nginx:1.15.5"`, `"part-of":"argo-cd-tests"`, `"replicas":2`, `"replicas":4`}},
	} {
		application := fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\n"+
			"spec: {source: {repoURL: upstream, %s}}\n", row.app, strings.ReplaceAll(row.source, "\t", " "))
		opts := render.Options{Dir: layout(t, "-- app.yaml --\n"+application), Sources: []render.Source{{URL: "upstream", Path: *argoCD}}}
		result := mustRender(t, opts)
		var objects []string
		for _, unit := range result.Units {
			for _, object := range unit.Objects {
				if data, _ := object.MarshalJSON(); unit.Release != "" {
					objects = append(objects, string(data))
				}
			}
		}
		if row.objects >= 0 && len(objects) != row.objects {
			t.Errorf("%s: got %d objects, want %d\n%s", row.source, len(objects), row.objects, describe(result))
		}
		for _, text := range row.texts {
			if !strings.Contains(strings.Join(objects, ""), text) {
				t.Errorf("%s: no object has %s\n%s", row.source, text, describe(result))
			}
		}
	}
}
