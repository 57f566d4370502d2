// Package googlefake stands in for the APIs of Google Workspace. It takes its routes, parameters,
// scopes and fields from Google's discovery documents, and fails a test in which a request or
// one of its own answers departs from them.
package googlefake

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Bearer says whose a token is and what it was granted. A token without a user has expired.
type Bearer func(token string) (user string, scopes []string)

// Object is a record as JSON has it. The discovery documents give its shape.
type Object = map[string]any

// Server has all the APIs under one address.
type Server struct {
	URL string

	t       testing.TB
	methods []*method
	bearer  Bearer

	mu       sync.Mutex
	users    map[string]*User
	faults   []*fault
	sessions map[string]*request
	requests []Request
	serial   int
	gaps     int
	pageSize int
}

// Request is one that came over the wire.
type Request struct {
	// Method is the discovery document's id, such as gmail.users.messages.list, or "batch".
	Method string
	// Host is where Google serves it.
	Host string
	Path string
}

// New starts a server on loopback. The folder is that of peers.GoogleAPIs.
func New(t testing.TB, folder string, bearer Bearer) *Server {
	s := Unstarted(t, folder, bearer)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Unstarted returns a server that is only a handler.
func Unstarted(t testing.TB, folder string, bearer Bearer) *Server {
	methods, err := discover(folder)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{t: t, methods: methods, bearer: bearer, users: map[string]*User{}, sessions: map[string]*request{}}
}

// User is one person's data.
type User struct {
	Email string

	server   *Server
	mails    []*Mail
	labels   []Object
	events   []Object
	told     []string
	files    []*File
	contacts []Object
	warm     bool
	lists    []*taskList
}

// User returns a person, who exists from then on.
func (s *Server) User(email string) *User {
	defer s.lock()()
	return s.user(email)
}

func (s *Server) user(email string) *User {
	if s.users[email] == nil {
		s.users[email] = &User{Email: email, server: s, lists: []*taskList{{id: s.id("list"), title: "My Tasks"}}}
	}
	return s.users[email]
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) id(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%05d", prefix, s.serial)
}

// Requests returns those since it was last called.
func (s *Server) Requests() (requests []Request) {
	defer s.lock()()
	requests, s.requests = s.requests, nil
	return requests
}

// request is one to a method, on its own or in a batch.
type request struct {
	*http.Request
	*User
	method *method
	scopes []string
	// ids are the path's parameters.
	ids  map[string]string
	body Object
	// media is an upload's content.
	media     []byte
	mediaType string
}

func (r *request) get(name string) string { return r.URL.Query().Get(name) }

// A handler returns an Object, a download, an Error, or nil for no content.
type handler func(*request) any

// download is an answer that is a file.
type download struct {
	mediaType string
	data      []byte
}

var handlers = map[string]handler{
	"oauth2.userinfo.get": userinfo,

	"gmail.users.labels.list":   listLabels,
	"gmail.users.messages.list": listMail, "gmail.users.messages.get": getMail, "gmail.users.threads.get": getThread,
	"gmail.users.messages.attachments.get": getAttachment, "gmail.users.messages.batchModify": modifyMail,
	"gmail.users.messages.send": sendMail, "gmail.users.drafts.create": createDraft, "gmail.users.drafts.delete": deleteDraft,

	"calendar.events.list": listEvents, "calendar.events.get": getEvent, "calendar.events.insert": insertEvent,
	"calendar.events.patch": patchEvent, "calendar.events.delete": deleteEvent, "calendar.freebusy.query": freeBusy,

	"drive.files.list": listFiles, "drive.files.get": getFile, "drive.files.export": exportFile,
	"drive.files.create": createFile, "drive.files.update": updateFile,

	"sheets.spreadsheets.get": getSpreadsheet, "sheets.spreadsheets.values.get": getValues,
	"sheets.spreadsheets.values.update": updateValues, "sheets.spreadsheets.values.append": appendValues,

	"people.people.searchContacts": searchContacts, "people.people.searchDirectoryPeople": searchDirectory,
	"people.people.connections.list": listContacts,

	"tasks.tasklists.list": listTaskLists, "tasks.tasks.list": listTasks, "tasks.tasks.get": getTask,
	"tasks.tasks.insert": insertTask, "tasks.tasks.patch": patchTask, "tasks.tasks.delete": deleteTask,
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	defer s.lock()()
	seen := Request{Method: "batch", Host: "gmail.googleapis.com", Path: r.URL.EscapedPath()}
	if r.Method == http.MethodPost && r.URL.Path == "/batch/gmail/v1" {
		s.batch(w, r, body)
	} else if m := s.serve(w, r, body); m != nil {
		seen.Method, seen.Host = m.ID, m.host
	}
	s.requests = append(s.requests, seen)
}

// violation fails the test for what Google's description does not allow.
func (s *Server) violation(r *http.Request, err error) Error {
	s.t.Errorf("googlefake: %s %s: %v", r.Method, r.URL, err)
	return invalid(err.Error())
}

func (s *Server) serve(w http.ResponseWriter, in *http.Request, body []byte) *method {
	r := &request{Request: in}
	if r.method, r.ids = route(s.methods, in); r.method == nil {
		s.violation(in, errNoRoute).write(w)
		return nil
	}
	switch answer := s.answer(w.Header(), r, body).(type) {
	case Error:
		answer.write(w)
	case download:
		w.Header().Set("Content-Type", answer.mediaType)
		_, _ = w.Write(answer.data)
	case Object:
		checked, err := r.method.shape(answer, r.get("fields"))
		if err != nil {
			s.violation(in, fmt.Errorf("the answer: %w", err))
		}
		writeJSON(w, http.StatusOK, checked)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
	return r.method
}

func (s *Server) answer(header http.Header, r *request, body []byte) any {
	if started := s.sessions[r.get("upload_id")]; started != nil {
		delete(s.sessions, r.get("upload_id"))
		started.media = body
		r.URL = started.URL
		return s.run(started)
	}
	if err := r.read(body); err != nil {
		return s.violation(r.Request, err)
	}
	user, scopes := s.bearer(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if user == "" {
		return expired
	}
	if r.User, r.scopes = s.user(user), scopes; !slices.ContainsFunc(scopes, func(scope string) bool { return slices.Contains(r.method.Scopes, scope) }) {
		return noScope
	}
	if r.get("uploadType") == "resumable" {
		id := s.id("upload")
		s.sessions[id] = r
		header.Set("Location", "http://"+r.Host+r.URL.Path+"?uploadType=resumable&upload_id="+id)
		return download{mediaType: "text/html"}
	}
	return s.run(r)
}

func (s *Server) run(r *request) any {
	if refusal, planned := s.planned(r.method.ID); planned {
		return refusal
	}
	return handlers[r.method.ID](r)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
