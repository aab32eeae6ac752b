package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/decide"
	"hostfit.dev/hostfit/tuning/spec"
)

// Files is the rules and profiles among some documents.
type Files struct {
	Rules, Profiles []*api.Object
	// Others are the documents of other API groups.
	Others []Document

	documents map[objectKey]Document
}

type objectKey struct{ kind, name string }

// ReadFiles sorts documents by kind. The good ones come back along with any errors.
func ReadFiles(documents []Document) (*Files, error) {
	f := &Files{documents: map[objectKey]Document{}}
	var problems []error
	for _, document := range documents {
		if err := f.add(document); err != nil {
			problems = append(problems, document.Locate(err))
		}
	}
	return f, errors.Join(problems...)
}

func (f *Files) add(document Document) error {
	list := map[string]*[]*api.Object{api.KindNodeRule: &f.Rules, api.KindTuningProfile: &f.Profiles}[document.Kind]
	switch {
	case list == nil && document.APIVersion != api.APIVersion:
		f.Others = append(f.Others, document)
		return nil
	case list == nil:
		return &spec.FieldError{Field: "kind", Err: fmt.Errorf("must be %s or %s", api.KindNodeRule, api.KindTuningProfile)}
	case document.APIVersion != api.APIVersion:
		return &spec.FieldError{Field: "apiVersion", Err: fmt.Errorf("must be %s", api.APIVersion)}
	}
	return f.parse(document, list)
}

// Take gives the objects of an extension's kind among the Others. The good ones come back along with any errors.
func (f *Files) Take(kind string, apiVersions ...string) ([]*api.Object, error) {
	var objects []*api.Object
	var problems []error
	for _, document := range f.Others {
		if document.Kind == kind && !slices.Contains(apiVersions, document.APIVersion) {
			problems = append(problems, document.Locate(&spec.FieldError{Field: "apiVersion", Err: fmt.Errorf("must be %s", strings.Join(apiVersions, " or "))}))
		} else if document.Kind == kind {
			problems = append(problems, document.Locate(f.parse(document, &objects)))
		}
	}
	return objects, errors.Join(problems...)
}

func (f *Files) parse(document Document, list *[]*api.Object) error {
	object, err := api.ParseObject(document.JSON)
	if err != nil {
		return err
	}
	at := objectKey{document.Kind, object.Name}
	// An extension's objects may share a name across groups and namespaces.
	same := func(o *api.Object) bool {
		return o.Name == object.Name && o.APIVersion == object.APIVersion && (o.Namespace == object.Namespace || o.APIVersion == api.APIVersion)
	}
	if first, twice := f.documents[at]; twice && slices.ContainsFunc(*list, same) {
		return fmt.Errorf("it is already defined at %s:%d", first.File, first.Line(""))
	}
	f.documents[at], *list = document, append(*list, object)
	return nil
}

// Need makes sure that there is a profile with a name, taking the built-in one if the files have none.
func (f *Files) Need(name string) error {
	if slices.ContainsFunc(f.Profiles, func(o *api.Object) bool { return o.Name == name }) {
		return nil
	}
	if !spec.IsBuiltin(name) {
		return fmt.Errorf("no file has a profile named %q, and it is not among the built-in ones that `hostfit profiles` lists", name)
	}
	object := &api.Object{Spec: fmt.Appendf(nil, `{"include":[%q]}`, name)}
	object.Name = name
	f.Profiles = append(f.Profiles, object)
	return nil
}

// Locate adds the file and line of an object's field to an error about it.
func (f *Files) Locate(kind, name string, err error) error {
	if document, found := f.documents[objectKey{kind, name}]; found {
		return document.Locate(err)
	}
	return fmt.Errorf("%s/%s: %w", kind, name, err)
}

// Problems locates every rule and profile that a decision found invalid.
func (f *Files) Problems(d decide.Decision) error {
	var problems []error
	for i := range d.Verdicts {
		if c, verdict := d.Rule(i); verdict.State == api.RuleInvalid {
			problems = append(problems, f.Locate(api.KindNodeRule, verdict.Name, c.Unknown))
		}
	}
	for _, choice := range d.Choices {
		if choice.Invalid != nil {
			problems = append(problems, f.Locate(api.KindTuningProfile, choice.Name, choice.Invalid))
		}
	}
	return errors.Join(problems...)
}
