package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	if err := yaml.Unmarshal(readFile(t, repository, name), into); err != nil {
		t.Fatal(err)
	}
}

// What the script does with its environment is tested in testdata/scripts/action.txtar.
func TestActionPassesEachInputThroughTheEnvironment(t *testing.T) {
	var action struct {
		Inputs map[string]any
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readYAML(t, "action.yml", &action)
	env := map[string]string{}
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression becomes shell code in: %s", step.Run)
		}
		maps.Copy(env, step.Env)
	}
	script, page := string(readFile(t, repository, "scripts", "action.sh")), prose(t, repository, "docs", "ci.md")
	for input := range action.Inputs {
		variable := "INPUT_" + strings.ToUpper(strings.ReplaceAll(input, "-", "_"))
		if env[variable] != "${{ inputs."+input+" }}" || !strings.Contains(script, "${"+variable+":-") {
			t.Errorf("%s does not reach the script as %s", input, variable)
		}
		if !strings.Contains(page, "\n| `"+input+"` |") {
			t.Errorf("docs/ci.md does not list the input %s", input)
		}
	}
}

// What the command does with changed files is tested in testdata/scripts/hook.txtar.
func TestHooksAreHandedEachKindOfSource(t *testing.T) {
	var hooks []struct {
		ID, Entry, Files string
		Serial           bool `json:"require_serial"`
	}
	readYAML(t, ".pre-commit-hooks.yaml", &hooks)
	sources := strings.Fields(`.speclint.yaml a/values.yml a/pod.JSON a/templates/_x.tpl a/templates/NOTES.txt a/charts/b.tgz
		a/Kustomization a/prod.env policy/a.rego helmfile.yaml.gotmpl a/files/Caddyfile a/files/nginx.conf a/.helmignore`)
	var ids []string
	for _, hook := range hooks {
		ids = append(ids, hook.ID)
		if hook.Entry != "speclint lint --changed" || !hook.Serial {
			t.Errorf("%s does not make one call with the changed files", hook.ID)
		}
		for _, file := range sources {
			if !regexp.MustCompile(hook.Files).MatchString(file) {
				t.Errorf("%s is not handed %s", hook.ID, file)
			}
		}
	}
	if !slices.Equal(ids, []string{"speclint", "speclint-system"}) {
		t.Errorf("the hooks are %v", ids)
	}
}
