import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.tika.Tika;

/** Usage: TikaTexts OUT FILE... Writes each file's text to OUT/N, counted from 0. */
public class TikaTexts {
  public static void main(String[] args) {
    Tika tika = new Tika();
    tika.setMaxStringLength(-1);
    for (int index = 1; index < args.length; index++) {
      try {
        Files.write(Path.of(args[0], "" + (index - 1)), tika.parseToString(Path.of(args[index])).getBytes("UTF-8"));
      } catch (Exception unreadable) {
        // It counts as no text.
      }
    }
  }
}
