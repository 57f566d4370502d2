package teams

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"

	"errand/locales"
)

// appVersion must rise with each change to the manifest, or Teams refuses the upload as a repeat.
const appVersion = "1.0.0"

type wording struct {
	Short string `json:"short"`
	Full  string `json:"full"`
}

type manifest struct {
	Schema          string  `json:"$schema"`
	ManifestVersion string  `json:"manifestVersion"`
	Version         string  `json:"version"`
	ID              string  `json:"id"`
	Name            wording `json:"name"`
	Description     wording `json:"description"`
	AccentColor     string  `json:"accentColor"`
	Developer       struct {
		Name    string `json:"name"`
		Website string `json:"websiteUrl"`
		Privacy string `json:"privacyUrl"`
		Terms   string `json:"termsOfUseUrl"`
	} `json:"developer"`
	Icons struct {
		Color   string `json:"color"`
		Outline string `json:"outline"`
	} `json:"icons"`
	Bots [1]struct {
		ID     string   `json:"botId"`
		Scopes []string `json:"scopes"`
		Files  bool     `json:"supportsFiles"`
	} `json:"bots"`
	ValidDomains []string `json:"validDomains"`
	Application  struct {
		ID       string `json:"id"`
		Resource string `json:"resource"`
	} `json:"webApplicationInfo"`
	Authorization struct {
		Permissions struct {
			ResourceSpecific []permission `json:"resourceSpecific"`
		} `json:"permissions"`
	} `json:"authorization"`
}

type permission struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Package returns the zip file that adds a bot to Teams. The app's id is the bot's.
func Package(appID, publicURL string, lang locales.Lang) ([]byte, error) {
	m := manifest{
		Schema: "https://developer.microsoft.com/json-schemas/teams/v1.23/MicrosoftTeams.schema.json", ManifestVersion: "1.23", Version: appVersion, ID: appID,
		Name: wording{"Errand", lang.T("teams.full_name")}, Description: wording{lang.T("teams.about"), lang.T("teams.about_fully")},
		AccentColor: "#4353D9", ValidDomains: []string{hostOf(publicURL)},
	}
	m.Developer.Name, m.Developer.Website, m.Developer.Privacy, m.Developer.Terms = "Errand", publicURL, publicURL, publicURL
	m.Icons.Color, m.Icons.Outline = "color.png", "outline.png"
	m.Bots[0].ID, m.Bots[0].Scopes, m.Bots[0].Files = appID, []string{"personal", "team", "groupChat"}, true
	m.Application.ID, m.Application.Resource = appID, "api://botid-"+appID
	m.Authorization.Permissions.ResourceSpecific = []permission{{"ChannelMessage.Read.Group", "Application"}}
	text, err := json.MarshalIndent(m, "", "  ")

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	add := func(name string, content []byte) error {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(content)
		}
		return err
	}
	err = errors.Join(err, add("manifest.json", text),
		add(m.Icons.Color, icon(192, 0.9, color.RGBA{0x43, 0x53, 0xd9, 0xff})), add(m.Icons.Outline, icon(32, 1.8, color.RGBA{})), archive.Close())
	return packed.Bytes(), err
}

// icon draws Errand's mark in white, at a zoom.
func icon(side int, zoom float64, ground color.RGBA) []byte {
	strokes := [][4]float64{{-5, -4.5, 4, -4.5}, {-5, 0, 5.5, 0}, {-5, 4.5, 1, 4.5}, {3, -2.5, 5.5, 0}, {3, 2.5, 5.5, 0}}
	picture, scale := image.NewRGBA(image.Rect(0, 0, side, side)), float64(side)*zoom/24
	for i := range side * side {
		x, y, distance := (float64(i%side-side/2)+0.5)/scale, (float64(i/side-side/2)+0.5)/scale, 24.0
		for _, from := range strokes {
			dx, dy := from[2]-from[0], from[3]-from[1]
			along := min(max(((x-from[0])*dx+(y-from[1])*dy)/(dx*dx+dy*dy), 0), 1)
			distance = min(distance, math.Hypot(x-from[0]-along*dx, y-from[1]-along*dy))
		}
		cover := min(max((0.9-distance)*scale+0.5, 0), 1)
		whiten := func(c uint8) uint8 { return c + uint8(float64(0xff-c)*cover) }
		picture.SetRGBA(i%side, i/side, color.RGBA{whiten(ground.R), whiten(ground.G), whiten(ground.B), whiten(ground.A)})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // a buffer takes any picture
	return encoded.Bytes()
}
