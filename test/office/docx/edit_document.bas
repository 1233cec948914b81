' Edits a document in LibreOffice as a person would. Each routine does what its namesake in edit_document.py does.

Function locate(place, words)
  Dim search
  search = document.createSearchDescriptor()
  search.SearchCaseSensitive = True
  search.SearchString = place
  Dim found : found = document.findFirst(search)
  search.SearchString = words
  If InStr(1, place, words, 0) = 0 Then
    found = document.findNext(found.Start, search)
  Else
    found.collapseToStart()
    found.goRight(InStr(1, place, words, 0) - 1, False)
    found.goRight(Len(words), True)
  End If
  locate = found
End Function

Function whole_paragraph(place)
  whole_paragraph = locate(place, place).TextParagraph
End Function

Sub do_replace(place, old, fresh)
  Dim note, at
  For Each note In document.TextFields
    If InStr(1, note.Content, place, 0) > 0 Then note.Content = Replace(note.Content, old, fresh) : Exit Sub
  Next
  For at = 0 To document.Footnotes.Count - 1
    note = document.Footnotes.getByIndex(at)
    If InStr(1, note.String, place, 0) > 0 Then note.String = Replace(note.String, old, fresh) : Exit Sub
  Next
  locate(place, old).setString(fresh)
End Sub

Sub do_add_sentence(place, words)
  Dim found : found = locate(place, place)
  found.Text.insertString(found.End, " " & words, False)
End Sub

Sub do_format(place, words, mark)
  Dim found : found = locate(place, words)
  If mark = "bold" Then found.CharWeight = 150
  If mark = "italic" Then found.CharPosture = com.sun.star.awt.FontSlant.ITALIC
End Sub

Sub do_link(place, words, address)
  Dim found : found = locate(place, words)
  found.HyperLinkURL = address
End Sub

Sub do_track(place, old, fresh)
  Dim found : found = locate(place, old)
  document.RecordChanges = True
  found.setString(fresh)
  document.RecordChanges = False
End Sub

Sub do_comment(place, words, content)
  Dim found : found = locate(place, words)
  Dim note : note = document.createInstance("com.sun.star.text.textfield.Annotation")
  note.Author = "Reviewer" : note.Content = content
  found.Text.insertTextContent(found, note, True)
End Sub

Sub do_footnote(place, content)
  Dim found : found = locate(place, place)
  Dim note : note = document.createInstance("com.sun.star.text.Footnote")
  found.Text.insertTextContent(found.End, note, False)
  note.setString(content)
End Sub

Sub do_add_paragraph(place, words)
  Dim cursor : cursor = document.Text.createTextCursorByRange(whole_paragraph(place).End)
  document.Text.insertControlCharacter(cursor, 0, False)
  document.Text.insertString(cursor, words, False)
End Sub

Sub do_delete(place)
  whole_paragraph(place).dispose()
End Sub

Sub do_centre(place)
  Dim found : found = whole_paragraph(place)
  found.ParaAdjust = com.sun.star.style.ParagraphAdjust.CENTER
End Sub

Sub do_restyle(place, style)
  Dim styles : styles = document.StyleFamilies.getByName("ParagraphStyles")
  If Not styles.hasByName(style) Then
    styles.insertByName(style, document.createInstance("com.sun.star.style.ParagraphStyle"))
    do_style_size(style, 14)
  End If
  Dim found : found = whole_paragraph(place)
  found.ParaStyleName = style
End Sub

Function first_table()
  first_table = document.TextTables.getByIndex(0)
End Function

Function row_of(place)
  Dim table, cell
  table = first_table()
  For row = 0 To table.Rows.Count - 1
    cell = table.getCellByPosition(0, row)
    If cell.String = place Then row_of = row
  Next
End Function

Sub fill(table, column, row, words)
  Dim cell : cell = table.getCellByPosition(column, row)
  cell.setString(words)
End Sub

Sub do_set_cell(place, column, words)
  fill(first_table(), column, row_of(place), words)
End Sub

Sub do_shade(place, column)
  Dim cell : cell = first_table().getCellByPosition(column, row_of(place))
  cell.BackColor = RGB(255, 238, 0)
End Sub

Sub do_add_row(place, texts)
  Dim table, row, column
  table = first_table() : row = row_of(place) + 1
  table.Rows.insertByIndex(row, 1)
  For column = 0 To UBound(texts)
    fill(table, column, row, texts(column))
  Next
End Sub

Sub do_delete_row(place)
  first_table().Rows.removeByIndex(row_of(place), 1)
End Sub

Sub do_add_column(place, texts)
  Dim table, row, column
  table = first_table() : column = table.Columns.Count
  table.Columns.insertByIndex(column, 1)
  For row = 0 To UBound(texts)
    fill(table, column, row, texts(row))
  Next
End Sub

Function page_style()
  page_style = document.StyleFamilies.getByName("PageStyles").getByName("Standard")
End Function

Sub do_header(words)
  Dim page : page = page_style()
  page.HeaderIsOn = True
  page.HeaderText.setString(words)
End Sub

Sub do_footer(words)
  Dim page : page = page_style()
  page.FooterIsOn = True
  page.FooterText.setString(words)
End Sub

Sub do_style_size(style, points)
  Dim found : found = paragraph_style(style)
  found.CharHeight = points
End Sub

Function paragraph_style(style)
  paragraph_style = document.StyleFamilies.getByName("ParagraphStyles").getByName(style)
End Function

Function text_box()
  Dim found
  For Each found In document.DrawPage
    If found.supportsService("com.sun.star.drawing.CustomShape") Then text_box = found
  Next
End Function

Function first_chart()
  first_chart = document.EmbeddedObjects.getByIndex(0).Model
End Function

Function contents()
  contents = document.DocumentIndexes.getByIndex(0)
End Function
