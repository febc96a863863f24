package helm

import "testing"

func TestATemplateThatTakesAValueFromAnAbsentDependencyIsLeftOut(t *testing.T) {
	chart := func(name string) files {
		return named(name).with(files{
			"shop/Chart.yaml":       chartFile("shop", "dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.example'}]"),
			"shop/values.yaml":      "db: {service: {port: 1, blank: ''}}",
			"shop/templates/b.yaml": configMap("b"),
		})
	}
	const note = "missing-dependency shop/Chart.yaml:4:…: dependency \"db\" is not vendored, so it was left out"
	const end = "; run `speclint pull`\nskip shop/Chart.yaml unchecked=true"
	const leftOut = "b\n" + note + ", with the templates that need it (templates/a.yaml)" + end
	play(t, []scenario{
		{name: "printed", files: chart("{{ .Values.db.service.name }}"), want: leftOut},
		{name: "quoted", files: chart("{{ .Values.db.service.name | quote }}"), want: leftOut},
		{name: "required", files: chart(`{{ required "a name" .Values.db.service.name }}`), want: leftOut},
		{name: "with a default", files: chart(`{{ .Values.db.service.name | default "a" }}`), want: "a\nb\n" + note + end},
		{name: "set to nothing by the parent", files: chart("a{{ .Values.db.service.blank }}"), want: "a\nb\n" + note + end},
		{name: "the parent's own", files: chart("a{{ .Values.name }}"), want: "a\nb\n" + note + end},
	})
}
