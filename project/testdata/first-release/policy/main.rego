package main

deny contains message if {
	input.kind == "Deployment"
	not input.metadata.labels.team
	message := sprintf("%s has no team label", [input.metadata.name])
}
