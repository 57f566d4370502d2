package console

import (
	"cmp"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/bot/message"
	"errand/bot/web"
	"errand/locales"
	"errand/models"
	"errand/models/feedback"
)

func feedbackPages() []page {
	return []page{
		{"/chat/:id/report", anAnswer, showReportForm, map[string]handler{"send": sendReport}},
		{"/reports/:id", aReport, showReport, map[string]handler{"close": closeReport}},
	}
}

func reportFormAddress(line web.Line, act string) string {
	return chatAddress(line.ChatID) + "/report" + act + "?line=" + string(line.ID)
}

func anAnswer(r *request) (err error) {
	if err = aChat(r); err == nil {
		r.answer, err = web.Ratable(r.scope, r.chat, models.ID(r.Query.Get("line")))
	}
	return err
}

func rateAnswer(r *request) error {
	line, err := web.Ratable(r.scope, r.chat, models.ID(r.value("line")))
	if err != nil {
		return err
	}
	return r.Chats.Rate(r.ctx, r.actor, line, message.Action(r.value("action")))
}

func showReportForm(r *request) error {
	return r.render(r.T("feedback.report"), func() templ.Component { return reportFormPage(r) })
}

func sendReport(r *request) error {
	r.next = chatAddress(r.chat.ID)
	r.say(ui.Good, locales.T("feedback.reported"))
	return at("note", r.Store.Write(r.ctx, r.actor, func(tx *models.Tx) error { return web.Report(tx, r.answer, r.value("note")) }))
}

func aReport(r *request) error {
	return cmp.Or(admins(r), feedback.Check(r.scope, r.actor, r.param()))
}

func showReport(r *request) error {
	var report feedback.Filed
	err := r.Store.Write(r.ctx, r.actor, func(tx *models.Tx) (err error) {
		report, err = feedback.Read(tx, r.param())
		return err
	})
	if err != nil {
		return err
	}
	return r.render(r.T("reports.title", "Name", report.By.Called()), func() templ.Component { return reportPage(r, report) })
}

func closeReport(r *request) error {
	r.next = "/"
	return r.write(func(tx *models.Tx) error {
		return cmp.Or(feedback.Close(tx, r.param()), r.confirm(question{locales.T("reports.close_title"), locales.T("reports.close"), []locales.Text{locales.T("reports.close_effect")}, true}))
	})
}
